#include "history/calendar.hpp"

#include <array>
#include <ctime>

#include "base/ids.hpp"

namespace subagentd::history {
namespace {

std::tm local_time(std::int64_t time_ms) {
  const std::time_t seconds = time_ms / 1000;
  std::tm local{};
  localtime_r(&seconds, &local);
  return local;
}

std::string formatted(std::int64_t time_ms, const char* format) {
  const auto local = local_time(time_ms);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &local)};
}

}  // namespace

std::string day_of(std::int64_t time_ms) { return formatted(time_ms, "%F"); }

std::string moment_text(std::int64_t time_ms) { return formatted(time_ms, "%F %T %Z"); }

std::int64_t start_of_day(std::int64_t days_ago) {
  const auto now = local_time(now_ms());
  std::tm midnight{.tm_mday = now.tm_mday - static_cast<int>(days_ago),
                   .tm_mon = now.tm_mon,
                   .tm_year = now.tm_year,
                   .tm_isdst = -1};
  return std::mktime(&midnight) * 1000;
}

}  // namespace subagentd::history
