#pragma once

#include "config/yaml.hpp"
#include "permission/rules.hpp"

namespace subagentd {

/// Appends the rules of a map from tool to decision, or to a map from pattern to decision, in the order written. A
/// decision is allow, ask or deny; true (or default) leaves it to the mode, and false denies.
Parsed<void> read_rules(const Yaml& map, std::string_view file, permission::Rules& rules);

/// The same for one entry of such a map, whose key stands for `tool`.
Parsed<void> read_tool_rules(const Yaml& entry, std::string_view tool, std::string_view file, permission::Rules& rules);

/// `mcp__SERVER__TOOL` as rules spell it, where a server alone means all its tools. Nothing for any other name.
std::optional<std::string> mcp_rule_name(std::string_view name);

}  // namespace subagentd
