#pragma once

#include "permission/decide.hpp"

/// Which rule of a source speaks of an action: the last that matches. A restriction matches more loosely than a grant.
namespace subagentd::permission {

inline bool restricts(const Rule& rule) { return rule.access == Access::deny || rule.access == Access::ask; }

const Rule* last_match(const Rules& rules, std::string_view tool, const Action& action, std::string_view home);

struct CommandMatch {
  const Rule* certain = nullptr;
  /// A later restriction that unknown words could turn out to match.
  const Rule* possible = nullptr;
};

CommandMatch last_match(const Rules& rules, const Invocation& invocation);

/// A grant covers a path outside the workspace only if its pattern points there.
inline bool points_outside(const Rule& rule) {
  return rule.pattern.starts_with('/') || rule.pattern.starts_with("~/") || rule.pattern.starts_with("$HOME/");
}

}  // namespace subagentd::permission
