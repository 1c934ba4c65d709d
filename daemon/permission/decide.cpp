#include "permission/decide.hpp"

#include <fmt/format.h>

#include "permission/sensitive_paths.hpp"

namespace subagentd::permission {
namespace {

using protocol::Mode;

Verdict allow() { return {Decision::allow}; }
Verdict ask(std::string reason) { return {Decision::ask, std::move(reason)}; }

const Rule* rule_saying(Access access, const Action& action, const Policy& policy) {
  for (const auto& source : policy.sources) {
    const Rule* rule = nullptr;
    for (const auto& each : source.rules->list) {
      if (wildcard_match(each.tool, action.tool) && (each.covers_whole_tool() || each.access != Access::allow))
        rule = &each;
    }
    if (rule != nullptr && rule->access == access && (access != Access::allow || source.trusted)) return rule;
  }
  return nullptr;
}

Verdict by_mode(const Action& action, Mode mode) {
  if (action.effect == Effect::command) return ask("commands need approval");
  if (action.effect == Effect::write && mode == Mode::ask) return ask("changes need approval in ask mode");
  return allow();
}

}  // namespace

Verdict decide(const Action& action, const Policy& policy) {
  if (const auto* rule = rule_saying(Access::deny, action, policy)) {
    return {Decision::deny, fmt::format("{} denies {}", rule->origin, action.tool)};
  }
  const bool may_change = action.effect == Effect::write || action.effect == Effect::command;
  if (may_change && policy.mode == Mode::read_only) return {Decision::deny, "the mode is read-only"};

  if (action.effect == Effect::write && (is_protected(action.path) || is_protected(action.spelling))) {
    return {.decision = Decision::ask, .reason = "this path is protected", .can_remember = false};
  }
  if (policy.remembered) return allow();

  if (const auto* rule = rule_saying(Access::ask, action, policy)) {
    return ask(fmt::format("{} asks before {}", rule->origin, action.tool));
  }
  // A change is asked too: its diff, or its failure, would show what the file holds.
  if (is_secret(action.path) || is_secret(action.spelling)) return ask("this file may hold secrets");
  if (action.outside) return ask("this is outside the workspace");

  if (rule_saying(Access::allow, action, policy) != nullptr) return allow();
  return by_mode(action, policy.mode);
}

}  // namespace subagentd::permission
