#include "engine/instructions.hpp"

#include <algorithm>

#include "engine/access.hpp"

namespace subagentd {

std::string instructions_for(const Turn& turn) {
  auto instructions = fmt::format("{}\n\nThe workspace is {}. Give paths relative to it.", turn.agent.prompt,
                                  turn.tree->workspace().root());
  if (std::ranges::none_of(offered_tools(turn), [](const ToolSpec* tool) { return tool->name == "task"; })) {
    return instructions;
  }
  instructions += "\n\nAgents for `task`:";
  for (const auto& agent : turn.scope->catalog->agents()) {
    if (agent->mode != protocol::AgentMode::primary)
      instructions += fmt::format("\n- {}: {}", agent->name, agent->description);
  }
  return instructions;
}

}  // namespace subagentd
