#pragma once

#include "engine/scope.hpp"
#include "engine/services.hpp"
#include "mcp/offer.hpp"
#include "protocol/messages/mcp_methods.hpp"
#include "tools/tool.hpp"

/// Which MCP servers an agent has, and their tools.
namespace subagentd {

/// A server as one prompt sees it. All its subagents get the same tools, so they can share a cached prefix.
struct AttachedServer {
  std::shared_ptr<mcp::Server> server;
  std::shared_ptr<const mcp::Offer> offer;  ///< Null if it has failed, or is still starting.
  std::vector<tools::Tool> tools;
  std::optional<Error> error;
  bool user_was_told = false;
  Gate attaching{1};

  bool is_starting() const { return !offer && (!error || error->code == ErrorCode::overloaded); }
};

/// Those that count, by name. For one name, the agent's own beats the editor's, the project's and the user's.
std::vector<const McpDefinition*> servers_of(const Agent* agent, const Scope& scope);

/// Starts the servers that are not running, side by side, and waits for each as long as its definition says.
/// Afterwards each is in `scope.attached`.
Task<> attach_servers(Services& services, Scope& scope, std::span<const McpDefinition* const> servers,
                      std::stop_token stop);

/// By any name that a rule could give it. It starts the server, which alone knows its tools.
Task<Result<const tools::Tool*>> find_mcp_tool(Services& services, Scope& scope, const McpDefinition& server,
                                               std::string name);

Task<protocol::ListMcpServers::Reply> list_servers(Services& services, Scope& scope);

}  // namespace subagentd
