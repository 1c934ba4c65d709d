#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/error.hpp"

/// The daemon's own log: a rotating file, and nothing until it is opened. Never give it a key, a prompt or a file's
/// text.
namespace subagentd::log {

enum class Level : std::uint8_t { info, warning, error };

Result<void> open(const std::string& file);
void write(Level level, std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::info, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::warning, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::error, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace subagentd::log
