#pragma once

#include "protocol/json/value.hpp"

namespace subagentd::mcp {

/// Whether a result's text says all that its `structuredContent` does. Most servers repeat it, as it is or in words,
/// and a model should not pay for it twice.
bool is_repeated_in(std::string_view text, Json structured);

}  // namespace subagentd::mcp
