#include "permission/matching.hpp"

#include <ranges>

#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

/// A pattern covers what it matches and all below that. A folder that `**` stands for may be no folder.
bool covers(std::string_view pattern, std::string_view path) {
  while (pattern.starts_with("./")) pattern.remove_prefix(2);
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.remove_suffix(1);
  if (wildcard_match(pattern, path) || wildcard_match(std::string(pattern) + "/*", path)) return true;
  return pattern.find("**/") != std::string_view::npos && covers(text::replace_all(pattern, "**/", ""), path);
}

bool matches_path(const Rule& rule, const Action& action, std::string_view home) {
  if (points_outside(rule)) {
    const auto pattern = rule.pattern.starts_with('~') ? std::string(home) + rule.pattern.substr(1) : rule.pattern;
    return covers(pattern, action.absolute) || (restricts(rule) && covers(pattern, action.spelling));
  }
  if (covers(rule.pattern, action.subject)) return true;
  if (!restricts(rule)) return false;
  // As in .gitignore, a bare name is that name in any folder.
  const bool is_bare = rule.pattern.find('/') >= rule.pattern.size() - 1;
  return covers(rule.pattern, action.spelling) || (is_bare && covers("*/" + rule.pattern, action.subject));
}

bool matches_host(const Rule& rule, std::string_view host) {
  const auto pattern = text::lower(rule.pattern);
  if (wildcard_match(pattern, host)) return true;
  if (!restricts(rule)) return false;
  // On any port, and with the dot that DNS lets a name end in.
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']'))
    host = host.substr(0, colon);
  if (host.ends_with('.')) host.remove_suffix(1);
  return wildcard_match(pattern, host);
}

bool matches(const Rule& rule, const Action& action, std::string_view home) {
  if (rule.covers_whole_tool()) return true;
  if (action.subject.empty()) return false;
  if (action.effect == Effect::read || action.effect == Effect::write) return matches_path(rule, action, home);
  if (action.effect == Effect::web) return matches_host(rule, action.subject);
  return wildcard_match(text::lower(rule.pattern), text::lower(action.subject));
}

}  // namespace

const Rule* last_match(const Rules& rules, std::string_view tool, const Action& action, std::string_view home) {
  for (const auto& rule : std::views::reverse(rules.list)) {
    if (wildcard_match(rule.tool, tool) && matches(rule, action, home)) return &rule;
  }
  return nullptr;
}

CommandMatch last_match(const Rules& rules, const Invocation& invocation) {
  CommandMatch found;
  for (const auto& rule : std::views::reverse(rules.list)) {
    if (!wildcard_match(rule.tool, "bash")) continue;
    const auto match = rule.covers_whole_tool() ? Match::yes
                       : restricts(rule)        ? match_command_loosely(rule.pattern, invocation)
                       : invocation.disguised   ? Match::no
                                                : match_command(rule.pattern, invocation);
    if (match == Match::yes) {
      found.certain = &rule;
      break;
    }
    if (match == Match::maybe && restricts(rule) && found.possible == nullptr) found.possible = &rule;
  }
  return found;
}

}  // namespace subagentd::permission
