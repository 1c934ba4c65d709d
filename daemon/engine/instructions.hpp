#pragma once

#include "engine/turn.hpp"

namespace subagentd {

/// The system prompt. It holds nothing of a parent's, and nothing that changes by itself, such as the time: a
/// provider's cache needs the same bytes at each request.
std::string instructions_for(const Turn& turn);

/// As the model is shown it, in the system prompt or by the `skill` tool.
Result<std::string> skill_text(const Scope& scope, std::string_view name);

/// Adds to a call's outcome the rule files that lie between the workspace's root and `place`, the first time that this
/// session gets there.
Task<> add_nested_rules(const Turn& turn, const Place& place, protocol::ToolFinished& outcome);

}  // namespace subagentd
