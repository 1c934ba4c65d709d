#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/error.hpp"

namespace subagentd {

inline constexpr std::size_t max_diff_bytes = 1 << 20;

/// Unified text, cut with a last line that says so past `max_diff_bytes`. No `before` means a new file. Blocks.
Result<std::string> unified_diff(std::string_view path, const std::optional<std::string>& before,
                                 std::string_view after);

}  // namespace subagentd
