#pragma once

#include "catalog/agent.hpp"

namespace subagentd::catalog {

/// The text of a file in our dialect that reads as `agent`. Paths within `base_folder` are written relative to it.
std::string write_agent_file(const Agent& agent, std::string_view base_folder);

}  // namespace subagentd::catalog
