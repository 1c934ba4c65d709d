#include "config/rules_yaml.hpp"

#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using permission::Access;

Parsed<Access> read_decision(const Yaml& entry) {
  if (const auto enabled = entry.boolean()) return *enabled ? Access::available : Access::deny;
  return entry.as<Access>();
}

/// A pattern that was mistyped so would match nothing, and its denial would be lost in silence.
Parsed<std::string> read_pattern(const Yaml& entry) {
  const auto pattern = text::trim(entry.key);
  if (pattern.empty()) return entry.problem("needs a pattern before its colon.");
  if (!typed_text::point_out_lookalike(text::head(pattern, 3)).empty() || typed_text::trim(pattern) != pattern ||
      pattern.ends_with("＊")) {
    return entry.problem("would never match.");
  }
  return std::string(pattern == "**" || pattern == "**/*" ? "*" : pattern);
}

}  // namespace

Parsed<void> read_rules(const Yaml& map, std::string_view file, permission::Rules& rules) {
  return for_each_entry(map, [&](const Yaml& entry) {
    if (entry.key == "*") return read_tool_rules(entry, "*", file, rules);
    if (const auto mcp = mcp_rule_name(entry.key)) return read_tool_rules(entry, *mcp, file, rules);
    return entry.key_among(permission::built_in_tools).and_then([&](std::string_view tool) {
      return read_tool_rules(entry, tool, file, rules);
    });
  });
}

Parsed<void> read_tool_rules(const Yaml& entry, std::string_view tool, std::string_view file,
                             permission::Rules& rules) {
  const auto add = [&](const Yaml& decision) {
    auto& rule = rules.list.emplace_back();
    rule.tool = tool;
    rule.origin = fmt::format("{}:{}", file, decision.line);
    return assign(rule.access, read_decision(decision));
  };
  if (entry.kind != Yaml::Kind::map) return add(entry);
  return for_each_entry(entry, [&](const Yaml& item) {
    return add(item).and_then([&] { return assign(rules.list.back().pattern, read_pattern(item)); });
  });
}

std::optional<std::string> mcp_rule_name(std::string_view name) {
  constexpr std::string_view prefix = "mcp__";
  if (!text::same_ignoring_case(name.substr(0, prefix.size()), prefix) || name == prefix) return std::nullopt;
  name.remove_prefix(prefix.size());
  const bool names_tools = name.ends_with('*') || name.find("__") != std::string_view::npos;
  return fmt::format("{}{}{}", prefix, name, names_tools ? "" : "__*");
}

}  // namespace subagentd
