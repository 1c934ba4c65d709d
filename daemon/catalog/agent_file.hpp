#pragma once

#include "catalog/agent.hpp"
#include "catalog/source.hpp"

namespace subagentd::catalog {

inline constexpr std::size_t max_agent_file_bytes = 1 << 20;

/// Reads an agent file of any dialect. It touches no file.
Reading<Agent> read_agent_file(std::string bytes, const Source& source);

}  // namespace subagentd::catalog
