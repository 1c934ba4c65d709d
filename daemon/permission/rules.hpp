#pragma once

#include <string>
#include <vector>

#include "protocol/messages/options.hpp"

namespace subagentd::permission {

using Access = protocol::ToolAccess;

struct Rule {
  std::string tool;  ///< A name, in which * stands for any run of characters: bash, mcp__github__*, *.
  Access access = Access::deny;
  std::string origin;  ///< "file:line", to tell the user.
  /// Of a command, a path, an agent or a host, with * and ?. Empty for every call of the tool.
  std::string pattern;

  bool covers_whole_tool() const { return pattern.empty() || pattern == "*"; }
};

/// The rules of one source, in the order written: the last that matches wins.
struct Rules {
  std::vector<Rule> list;

  /// What they say of a tool as a whole; `available` if they say nothing, or if that depends on patterns.
  Access access_to(std::string_view tool) const;
};

/// `*` is any run of characters, slashes included, and `?` is any one.
bool wildcard_match(std::string_view pattern, std::string_view text);

/// The names that rules may use for the built-in tools.
inline constexpr auto built_in_tools = names("read", "write", "edit", "bash", "glob", "grep", "list", "task",
                                             "question", "todo", "webfetch", "websearch", "skill", "knowledge");

}  // namespace subagentd::permission
