#include "permission/matching.hpp"

#include <ranges>

#include "base/glob.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

/// Most patterns are ruled out by their first letter.
bool may_begin_alike(std::string_view pattern, std::string_view path) {
  return std::isalnum(static_cast<unsigned char>(pattern[0])) == 0 || path.starts_with(pattern[0]);
}

/// A pattern covers what it matches and all below that. `**` and braces are as in a glob.
bool covers(std::string_view pattern, std::string_view path) {
  while (pattern.starts_with("./")) pattern.remove_prefix(2);
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.remove_suffix(1);
  if (pattern.empty() || pattern == "." || pattern == "/") return path.starts_with('/') == (pattern == "/");
  if (!may_begin_alike(pattern, path)) return false;
  if (wildcard_match(pattern, path) || wildcard_match(std::string(pattern) + "/*", path)) return true;
  if (pattern.find("**") == std::string_view::npos && pattern.find('{') == std::string_view::npos) return false;
  if (pattern.starts_with('/') != path.starts_with('/') && !pattern.starts_with('*')) return false;
  const auto glob = Glob::parse(fmt::format("./{}{{,/**}}", pattern));
  return glob && glob->matches(path.substr(path.starts_with('/') ? 1 : 0));
}

bool matches_path(const Rule& rule, const Action& action, std::string_view home) {
  if (points_outside(rule)) {
    const auto from_root = std::string_view(rule.pattern).substr(rule.pattern.find('/'));
    const auto pattern = std::string(rule.pattern.starts_with('/') ? "" : home).append(from_root);
    if (covers(pattern, action.absolute)) return true;
    // In .gitignore, a slash in front means the project's top. A restriction may be meant either way.
    return restricts(rule) && (covers(pattern, action.spelling) ||
                               (rule.pattern.starts_with('/') && covers(from_root.substr(1), action.subject)));
  }
  if (covers(rule.pattern, action.subject)) return true;
  if (!restricts(rule)) return false;
  // As in .gitignore, a bare name is that name in any folder.
  const bool is_bare = rule.pattern.find('/') >= rule.pattern.size() - 1;
  return (action.spelling != action.subject && covers(rule.pattern, action.spelling)) ||
         (is_bare && covers("*/" + rule.pattern, action.subject));
}

bool matches_host(const Rule& rule, std::string_view host) {
  auto pattern = text::lower(rule.pattern);
  // People write URLs. Only hosts are judged, so a restriction on part of one binds the whole, and such a grant none.
  if (const auto scheme = pattern.find("://"); scheme != std::string::npos) pattern.erase(0, scheme + 3);
  if (const auto slash = pattern.find('/');
      slash != std::string::npos && (restricts(rule) || pattern.substr(slash) == "/*"))
    pattern.erase(slash);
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
    if (names_tool(rule.tool, tool) && matches(rule, action, home)) return &rule;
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
