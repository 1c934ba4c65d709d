#pragma once

#include "config/mcp_definition.hpp"
#include "protocol/json/value.hpp"

namespace subagentd::acp {

/// The `mcpServers` of a request. One that cannot be read has a `fault`: it is no reason to refuse the session.
Result<std::vector<McpDefinition>> read_mcp_servers(Json list);

}  // namespace subagentd::acp
