#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <algorithm>
#include <array>

namespace subagentd::log {
namespace {

constexpr std::size_t max_file_bytes = 5 << 20;
constexpr std::size_t older_files = 2;

std::unique_ptr<spdlog::logger>& logger() {
  static std::unique_ptr<spdlog::logger> only;
  return only;
}

}  // namespace

Result<void> open(const std::string& file) {
  try {
    auto sink = std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, max_file_bytes, older_files);
    logger() = std::make_unique<spdlog::logger>("subagentd", std::move(sink));
    logger()->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
    logger()->flush_on(spdlog::level::info);
    logger()->set_error_handler([](const std::string&) {});  // A full disk is reported by the store.
    return {};
  } catch (const spdlog::spdlog_ex& error) {
    return failure(ErrorCode::io_failed, "Cannot open the log: {}", error.what());
  }
}

void write(Level level, std::string_view message) {
  if (!logger()) return;
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  // Outside text must not forge a line, or drive the terminal of whoever reads the log.
  std::string line(message);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  logger()->log(levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
}

}  // namespace subagentd::log
