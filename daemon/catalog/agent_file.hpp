#pragma once

#include "catalog/agent.hpp"
#include "config/yaml.hpp"

namespace subagentd {

/// Reads Markdown with YAML frontmatter, in our own dialect. `origin` names the file in its rules.
Parsed<Agent> read_agent_file(std::string_view text, std::string_view origin);

}  // namespace subagentd
