#include "tools/define.hpp"

namespace subagentd::tools {

std::span<const Tool> all() {
  static const auto tools = [] {
    std::vector each{read_tool(),       write_tool(), edit_tool(),     bash_tool(),     glob_tool(),
                     grep_tool(),       list_tool(),  task_tool(),     question_tool(), todo_tool(),
                     find_agent_tool(), skill_tool(), knowledge_tool()};
    for (auto& tool : web_tools()) each.push_back(std::move(tool));
    return each;
  }();
  return tools;
}

const Tool* find(std::string_view name) {
  for (const auto& tool : all()) {
    if (tool.spec.name == name) return &tool;
  }
  return nullptr;
}

}  // namespace subagentd::tools
