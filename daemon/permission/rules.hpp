#pragma once

#include <string>
#include <vector>

#include "protocol/messages/agent_methods.hpp"

namespace subagentd::permission {

using Access = protocol::ToolAccess;

struct Rule {
  std::string tool;  ///< A name, or "*" for all.
  Access access = Access::deny;
  std::string origin;  ///< "file:line", to tell the user.
};

/// The rules of one source, in the order written.
struct Rules {
  std::vector<Rule> list;
  /// Whether its `allow` counts. A cloned repository is a stranger's.
  bool trusted = false;

  /// The last rule that names the tool, if any.
  const Rule* find(std::string_view tool) const {
    for (auto rule = list.rbegin(); rule != list.rend(); ++rule) {
      if (rule->tool == tool || rule->tool == "*") return &*rule;
    }
    return nullptr;
  }

  Access access_to(std::string_view tool) const {
    const auto* rule = find(tool);
    return rule != nullptr ? rule->access : Access::available;
  }
};

/// The names that rules may use for the built-in tools.
inline constexpr auto built_in_tools = names("read", "write", "edit", "bash", "glob", "grep", "list", "task",
                                             "question", "todo", "webfetch", "websearch", "skill", "knowledge");

}  // namespace subagentd::permission
