#pragma once

#include "engine/turn.hpp"
#include "permission/decide.hpp"
#include "tools/tool.hpp"

/// What a turn may do: its rules and its mode, put to permission/.
namespace subagentd {

permission::Effect effect_of(const tools::Tool& tool);

permission::Verdict judge(const Turn& turn, const permission::Action& action, bool remembered = false);

/// A model is not offered a tool of which every call would be refused.
bool is_offered(const Turn& turn, const tools::Tool& tool);
std::vector<const ToolSpec*> offered_tools(const Turn& turn);

}  // namespace subagentd
