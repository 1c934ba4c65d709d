#include "engine/access.hpp"

namespace subagentd {

using permission::Effect;
using protocol::ToolKind;

Effect effect_of(const tools::Tool& tool) {
  switch (tool.kind) {
    case ToolKind::read:
    case ToolKind::search: return Effect::read;
    case ToolKind::edit: return Effect::write;
    case ToolKind::execute: return Effect::command;
    case ToolKind::fetch:
    case ToolKind::delegate:
    case ToolKind::other: break;
  }
  return Effect::none;
}

permission::Verdict judge(const Turn& turn, const permission::Action& action, bool remembered) {
  const auto& scope = *turn.scope;
  const std::array sources{permission::Source{&scope.settings.user_rules, true},
                           permission::Source{&scope.settings.project_rules},
                           permission::Source{&scope.tools_of(turn.session)}};
  return permission::decide(action, {scope.mode_of(turn.session), sources, remembered});
}

bool is_offered(const Turn& turn, const tools::Tool& tool) {
  if (tool.kind == ToolKind::delegate && turn.session.depth() >= turn.scope->settings.limits.max_depth) return false;
  return judge(turn, {tool.spec.name, effect_of(tool)}).decision != permission::Decision::deny;
}

std::vector<const ToolSpec*> offered_tools(const Turn& turn) {
  std::vector<const ToolSpec*> offered;
  for (const auto& tool : tools::all()) {
    if (is_offered(turn, tool)) offered.push_back(&tool.spec);
  }
  return offered;
}

}  // namespace subagentd
