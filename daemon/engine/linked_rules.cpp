#include "engine/linked_rules.hpp"

#include <algorithm>

#include "permission/matching.hpp"

namespace subagentd {
namespace {

using permission::Rule;

bool restricts_paths(const Rule& rule) {
  const auto is_its_tool = [&](std::string_view tool) { return permission::wildcard_match(rule.tool, tool); };
  return permission::restricts(rule) && !rule.covers_whole_tool() &&
         std::ranges::any_of(names("read", "write", "edit", "glob", "grep", "list"), is_its_tool);
}

std::optional<Rule> twin_of(const Rule& rule, const Workspace& workspace, std::string_view home) {
  const std::string_view pattern = rule.pattern;
  const auto wildcard = pattern.find_first_of("*?{");
  auto literal = wildcard == pattern.npos ? pattern : pattern.substr(0, pattern.rfind('/', wildcard) + 1);
  while (literal.ends_with('/')) literal.remove_suffix(1);
  if (literal.empty()) return std::nullopt;
  const auto top = literal.substr(0, literal.find('/'));
  const auto as_written = std::string(top == "~" || top == "$HOME" ? home : top).append(literal.substr(top.size()));
  const auto place = workspace.locate(as_written, home);
  if (!place || place->shown == as_written || place->absolute == as_written) return std::nullopt;
  auto twin = rule;
  twin.pattern = fmt::format("{}{}{}", place->inside ? "./" : "", place->shown, pattern.substr(literal.size()));
  return twin;
}

}  // namespace

std::optional<permission::Rules> with_link_targets(const permission::Rules& rules, const Workspace& workspace,
                                                   std::string_view home) {
  if (std::ranges::none_of(rules.list, restricts_paths)) return std::nullopt;
  permission::Rules all;
  for (const auto& rule : rules.list) {
    all.list.push_back(rule);
    if (auto twin = restricts_paths(rule) ? twin_of(rule, workspace, home) : std::nullopt)
      all.list.push_back(std::move(*twin));
  }
  return all.list.size() > rules.list.size() ? std::optional(std::move(all)) : std::nullopt;
}

}  // namespace subagentd
