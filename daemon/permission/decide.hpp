#pragma once

#include <span>

#include "permission/rules.hpp"

/// Turns rules and a described action into allow, deny or ask. It does no I/O and prompts no one.
namespace subagentd::permission {

enum class Effect : std::uint8_t { none, read, write, command };

struct Action {
  std::string_view tool;
  Effect effect = Effect::none;
  std::string_view path;      ///< With links resolved; relative if it is in the workspace.
  std::string_view spelling;  ///< The same path before its links were resolved.
  bool outside = false;
};

struct Source {
  const Rules* rules = nullptr;
  /// Whether its `allow` counts. A cloned repository is a stranger's.
  bool trusted = false;
};

struct Policy {
  protocol::Mode mode = protocol::Mode::ask;
  std::span<const Source> sources;
  bool remembered = false;  ///< The user has allowed this very action before, and asked to remember that.
};

enum class Decision : std::uint8_t { deny, ask, allow };

struct Verdict {
  Decision decision = Decision::deny;
  std::string reason;  ///< Empty when allowed.
  bool can_remember = true;
};

Verdict decide(const Action& action, const Policy& policy);

}  // namespace subagentd::permission
