#include "permission/decide.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "permission/matching.hpp"
#include "permission/mcp_names.hpp"
#include "permission/sensitive_paths.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

using protocol::Mode;

Verdict by_rule(Decision decision, const Rule& rule, std::string_view tool) {
  const auto* verb = decision == Decision::deny ? "denies" : decision == Decision::ask ? "asks before" : "allows";
  const auto what = rule.covers_whole_tool() ? std::string(tool) : fmt::format("{} \"{}\"", rule.tool, rule.pattern);
  return {decision, fmt::format("{} {} {}", rule.origin, verb, what), &rule};
}

Verdict read_only() { return {Decision::deny, "the mode is read-only"}; }

bool is_secret_in_home(std::string_view path) {
  return std::ranges::any_of(secrets_in_home(), [&](std::string_view secret) {
    return path.starts_with(secret) && (path.size() == secret.size() || path[secret.size()] == '/');
  });
}

bool names_secret(const Rule& rule) {
  const auto named = text::replace_all(rule.pattern, "*", "");
  return is_secret(named) || (named.starts_with("~/") && is_secret_in_home(std::string_view(named).substr(2)));
}

/// What the sources say between them.
struct Opinions {
  const Rule* deny = nullptr;
  const Rule* ask = nullptr;
  const Rule* allow = nullptr;
  bool user_names_secret = false;

  void add(const Rule* rule, const Source& source) {
    if (rule == nullptr) return;
    if (rule->access == Access::deny && deny == nullptr) deny = rule;
    if (rule->access == Access::ask && ask == nullptr) ask = rule;
    if (rule->access != Access::allow || !source.trusted) return;
    if (allow == nullptr || !rule->covers_whole_tool()) allow = rule;
    if (source.kind == Source::Kind::user && !rule->covers_whole_tool()) user_names_secret |= names_secret(*rule);
  }
};

/// What the rules for `read` say of a file binds every other way to read it. But a file that only leaves the tool
/// `read` out, or a rule for all tools, says nothing of files.
const Rule* rule_borrowed_from_read(const Source& source, const Action& action, std::string_view home) {
  const auto* rule = last_match(*source.rules, "read", action, home);
  if (rule == nullptr || !rule->covers_whole_tool()) return rule;
  const bool is_incidental = action.tool.empty();
  if (!restricts(*rule)) return nullptr;
  // Among patterns, it is their default. A folder may hold files of either kind, so only files are judged by it.
  if (source.rules->access_to("read") == Access::available) return is_incidental ? rule : nullptr;
  return source.kind != Source::Kind::agent && rule->tool == "read" ? rule : nullptr;
}

/// A path that `write` may not change, `edit` may not either, and the other way round.
const Rule* rule_borrowed_from_twin(const Source& source, const Action& action, std::string_view home) {
  const std::string_view twin = action.tool == "write" ? "edit" : "write";
  const auto* rule = last_match(*source.rules, twin, action, home);
  if (rule == nullptr || !restricts(*rule)) return nullptr;
  return !rule->covers_whole_tool() || source.rules->access_to(twin) == Access::available ? rule : nullptr;
}

Opinions opinions_of(const Action& action, const Policy& policy) {
  Opinions opinions;
  for (const auto& source : policy.sources) {
    if (!action.tool.empty()) opinions.add(last_match(*source.rules, action.tool, action, policy.home), source);
    if (action.effect == Effect::write) opinions.add(rule_borrowed_from_twin(source, action, policy.home), source);
    if (action.effect == Effect::read && action.tool != "read")
      opinions.add(rule_borrowed_from_read(source, action, policy.home), source);
  }
  return opinions;
}

bool touches_secret(const Action& action, std::string_view home) {
  if (action.effect != Effect::read && action.effect != Effect::write) return false;
  if (is_secret(action.subject) || (action.spelling != action.subject && is_secret(action.spelling))) return true;
  if (!action.absolute.starts_with(home) || !action.absolute.substr(home.size()).starts_with('/')) return false;
  return is_secret_in_home(action.absolute.substr(home.size() + 1));
}

bool grant_covers(const Rule& grant, const Action& action) {
  // A grant for every host, or for *.example.com, is not one for this machine's own network.
  if (action.is_private_address) return !grant.covers_whole_tool() && !grant.pattern.starts_with('*');
  return !action.outside || points_outside(grant);
}

Verdict by_mode(const Action& action, Mode mode) {
  if (action.is_private_address) return {Decision::ask, "this is a private address"};
  if (action.effect == Effect::web) return {Decision::ask, "this reaches outside the machine"};
  if (action.effect == Effect::mcp) return {Decision::ask, "an MCP server works outside the sandbox"};
  if (action.outside) return {Decision::ask, "this is outside the workspace"};
  if (action.effect == Effect::write && mode == Mode::ask) return {Decision::ask, "changes need approval in ask mode"};
  return {Decision::allow, "the mode allows it"};
}

}  // namespace

Verdict decide(const Action& action, const Policy& policy) {
  const auto opinions = opinions_of(action, policy);
  const auto tool = action.tool.empty() ? "read" : action.tool;
  const bool is_write = action.effect == Effect::write;
  if (opinions.deny != nullptr) return by_rule(Decision::deny, *opinions.deny, tool);
  if (is_write && policy.mode == Mode::read_only) return read_only();
  if (is_write && (action.is_guarded || is_protected(action.subject) || is_protected(action.spelling))) {
    return {.decision = Decision::ask, .reason = "this path is protected", .can_remember = false};
  }
  // A change is asked too: whether it succeeds would show what the file holds.
  const bool is_for_secret = !opinions.user_names_secret && touches_secret(action, policy.home);
  if (opinions.ask != nullptr || is_for_secret) {
    auto verdict = opinions.ask != nullptr ? by_rule(Decision::ask, *opinions.ask, tool)
                                           : Verdict{Decision::ask, "this file may hold secrets"};
    verdict.is_for_secret = is_for_secret;
    return verdict;
  }
  if (opinions.allow != nullptr && grant_covers(*opinions.allow, action))
    return by_rule(Decision::allow, *opinions.allow, tool);
  return by_mode(action, policy.mode);
}

Verdict decide(const Invocation& invocation, const Policy& policy, bool sandboxed) {
  Opinions opinions;
  const Rule* possible = nullptr;
  for (const auto& source : policy.sources) {
    const auto match = last_match(*source.rules, invocation);
    opinions.add(match.certain, source);
    if (possible == nullptr) possible = match.possible;
  }
  const bool harmless = invocation.harmless && !invocation.disguised;
  if (opinions.deny != nullptr) return by_rule(Decision::deny, *opinions.deny, "bash");
  if (policy.mode == Mode::read_only && !harmless) {
    return {Decision::deny, "the mode is read-only, and this command is not known to change nothing"};
  }
  if (possible != nullptr) {
    // What was approved today may be another command tomorrow.
    return {Decision::ask,
            fmt::format("it is not known until it runs, and may be \"{}\" ({})", possible->pattern, possible->origin),
            possible, false};
  }
  if (opinions.ask != nullptr) return by_rule(Decision::ask, *opinions.ask, "bash");
  if (opinions.allow != nullptr) return by_rule(Decision::allow, *opinions.allow, "bash");
  if (harmless) return {Decision::allow, "it is known to be harmless"};
  if (policy.mode != Mode::automatic) return {Decision::ask, "this command is not known to be harmless"};
  return sandboxed ? Verdict{Decision::allow, "it runs in the sandbox"}
                   : Verdict{Decision::ask, "it would run with no sandbox"};
}

std::optional<Verdict> refusal_of(std::string_view tool, const Policy& policy) {
  for (const auto& source : policy.sources) {
    if (source.rules->access_to(tool) != Access::deny) continue;
    return by_rule(Decision::deny, *last_match(*source.rules, tool, {}, policy.home), tool);
  }
  return std::nullopt;
}

std::optional<Verdict> refusal_of_server(std::string_view server, const Policy& policy) {
  for (const auto& source : policy.sources) {
    if (const auto* rule = denial_of_server(*source.rules, server))
      return by_rule(Decision::deny, *rule, mcp_prefix(server) + '*');
  }
  return std::nullopt;
}

bool restricts_written_paths(const Policy& policy) {
  const auto restricts_a_path = [](const Rule& rule) {
    return restricts(rule) && !rule.covers_whole_tool() &&
           (wildcard_match(rule.tool, "write") || wildcard_match(rule.tool, "edit"));
  };
  return std::ranges::any_of(
      policy.sources, [&](const Source& source) { return std::ranges::any_of(source.rules->list, restricts_a_path); });
}

const Verdict& stricter(const Verdict& left, const Verdict& right) {
  return std::pair(right.decision, right.can_remember) < std::pair(left.decision, left.can_remember) ? right : left;
}

}  // namespace subagentd::permission
