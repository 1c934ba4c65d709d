#include "protocol/figures.hpp"

#include <fmt/format.h>

#include "protocol/messages/session_methods.hpp"
#include "protocol/messages/usage_methods.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::string_view nothing = "-";

std::int64_t runs_with(const UsageRow& row, std::string_view status) {
  const auto found = row.outcomes.find(std::string(status));
  return found == row.outcomes.end() ? 0 : found->second;
}

}  // namespace

std::string duration_text(std::int64_t milliseconds) {
  const auto minutes = milliseconds / 60'000;
  if (milliseconds < 1000) return fmt::format("{} ms", milliseconds);
  if (minutes < 2) return fmt::format("{:.1f} s", static_cast<double>(milliseconds) / 1000);
  if (minutes < 120) return fmt::format("{} min", minutes);
  return minutes / 60 < 48 ? fmt::format("{} h", minutes / 60) : fmt::format("{} days", minutes / 60 / 24);
}

std::string count_text(std::int64_t count) {
  const auto value = static_cast<double>(count);
  if (count < 1000) return std::to_string(count);
  if (count < 999'950) return fmt::format("{:.1f}k", value / 1e3);
  return count < 999'950'000 ? fmt::format("{:.1f}M", value / 1e6) : fmt::format("{:.1f}B", value / 1e9);
}

std::string size_text(std::int64_t bytes) {
  if (bytes < 1 << 20) return fmt::format("{} KiB", bytes >> 10);
  if (bytes < 1 << 30) return fmt::format("{} MiB", bytes >> 20);
  return fmt::format("{:.1f} GiB", static_cast<double>(bytes) / (1 << 30));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string dollars_text(double dollars) {
  if (dollars > 0 && dollars < 0.0001) return "<$0.0001";
  return fmt::format("${:.{}f}", dollars, dollars > 0 && dollars < 0.1 ? 4 : 2);
}

std::string cost_text(const Spending& spending) {
  if (spending.is_priced()) return dollars_text(spending.known_cost_usd);
  return spending.known_cost_usd > 0 ? dollars_text(spending.known_cost_usd) + " + unknown" : "unknown";
}

std::string cache_hits_text(const Spending& spending) {
  if (spending.input_tokens == 0) return std::string(nothing);
  return fmt::format("{:.0f}%",
                     100 * static_cast<double>(spending.cached_tokens) / static_cast<double>(spending.input_tokens));
}

std::string mean_time_text(const UsageRow& row) {
  const auto ended = row.runs - runs_with(row, name_of(SessionStatus::running));
  return ended == 0 ? std::string(nothing) : duration_text(row.duration_ms / ended);
}

std::string outcomes_text(const UsageRow& row) {
  std::string text;
  for (const auto status : names_of(SessionStatus())) {
    if (const auto runs = runs_with(row, status))
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", runs, status);
  }
  return text.empty() ? std::string(nothing) : text;
}

}  // namespace subagentd
