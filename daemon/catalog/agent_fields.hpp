#pragma once

#include "catalog/agent.hpp"
#include "catalog/frontmatter.hpp"

/// The values of the fields that are more than a word.
namespace subagentd::catalog::agent_fields {

/// Of steps or seconds.
inline constexpr std::int64_t longest_count = 100'000'000;

/// In order of preference. `inherit` is none.
Parsed<std::vector<std::string>> models(const Yaml& value);
/// Nothing for `*`.
Parsed<std::optional<std::vector<std::string>>> subagents(const Yaml& value);
/// Ours or Claude's, as a ceiling. Nothing for a mode that holds nothing back.
Parsed<std::optional<protocol::Mode>> ceiling(const Yaml& value, Notes& notes);
Parsed<void> budget(const Yaml& map, protocol::Budget& budget);
Parsed<std::vector<protocol::Handoff>> handoffs(const Yaml& list, Notes& notes);
Parsed<std::vector<std::string>> paths(const Yaml& value, const Source& source);
/// Definitions of servers, and names of servers that the settings define.
Parsed<void> mcp_servers(const Yaml& value, const Source& source, Agent& agent);

}  // namespace subagentd::catalog::agent_fields
