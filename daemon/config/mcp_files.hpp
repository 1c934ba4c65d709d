#pragma once

#include "config/mcp_definition.hpp"
#include "protocol/json/value.hpp"

/// MCP servers in other vendors' JSON. A server that cannot be read has a `fault`, and spoils no other.
namespace subagentd {

/// `servers` maps names to definitions. `inputs` is VS Code's list of what it would prompt for.
std::vector<McpDefinition> read_mcp_json(Json servers, const std::string& origin, Json inputs = {});

/// Those of a workspace's .mcp.json, then of its .vscode/mcp.json. Blocks.
std::vector<McpDefinition> load_mcp_files(std::string_view workspace, Trust& trust, std::vector<std::string>& warnings);

}  // namespace subagentd
