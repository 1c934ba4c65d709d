#pragma once

#include <cstdint>
#include <string_view>

namespace subagentd::catalog {

/// What a frontmatter key means. The dialects share one vocabulary, because people copy files from one to another.
enum class Key : std::uint8_t {
  unknown,
  label,        ///< Known, and only for show or for people: color, author.
  unsupported,  ///< Known to change how the vendor runs the agent: hooks, temperature.
  name,
  description,
  argument_hint,
  model,
  effort,
  handoffs,
  background,
  knowledge,
  skills,
  mcp,
  kind,
  hidden,
  agent,
  mode,
  steps,
  minutes,
  // The rest restrict the agent, so a file in which one cannot be read is refused.
  tools,
  allowed_tools,
  denied_tools,
  mcp_tools,
  permission,
  permissions,
  permission_mode,
  read_only,
  agents,
  invocation,
  user_invocable,
  disable_model_invocation,
  infer,
  disable,
  budget,
  isolation,
};

/// In any letter case, with or without hyphens and underscores.
Key key_named(std::string_view spelling);

/// The restricting key that an unknown spelling is one slip away from, as the manual spells it; else empty.
std::string_view restriction_resembling(std::string_view spelling);

constexpr bool restricts(Key key) { return key >= Key::tools; }

}  // namespace subagentd::catalog
