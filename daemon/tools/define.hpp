#pragma once

#include "protocol/json/schema.hpp"
#include "protocol/text.hpp"
#include "tools/tool.hpp"

/// For the files that define tools.
namespace subagentd::tools {

inline constexpr std::size_t longest_title_part = 120;

/// A call's fields are the tool's parameters: their schema and their checks come from the one description.
/// It may have a `check()` for what types cannot say, so that the user is never asked about a call that cannot run.
template <std::derived_from<Call> Arguments>
Tool define(std::string_view name, protocol::ToolKind kind, std::string_view description) {
  const auto parse = [](Json json) -> Result<std::unique_ptr<Call>> {
    auto call = decode<Arguments>(json, UnknownFields::refuse);
    if (!call) return failure(call.error());
    if constexpr (requires { call->check(); }) {
      if (auto checked = call->check(); !checked) return failure(checked.error());
    }
    return std::make_unique<Arguments>(std::move(*call));
  };
  return {{name, description, schema_of<Arguments>()}, kind, parse};
}

inline Outcome completed(std::string output) { return {.output = std::move(output)}; }

Tool read_tool();
Tool write_tool();
Tool edit_tool();
Tool bash_tool();
Tool glob_tool();
Tool grep_tool();
Tool list_tool();
Tool task_tool();
Tool question_tool();
Tool todo_tool();
Tool find_agent_tool();
Tool skill_tool();
Tool knowledge_tool();
std::vector<Tool> web_tools();

}  // namespace subagentd::tools
