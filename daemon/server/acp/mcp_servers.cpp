#include "server/acp/mcp_servers.hpp"

#include "protocol/text.hpp"

namespace subagentd::acp {
namespace {

McpDefinition::Values values_of(Json list) {
  McpDefinition::Values values;
  for (const auto each : list.items()) values[std::string(each["name"].string())] = each["value"].string();
  return values;
}

McpDefinition read_server(Json entry) {
  McpDefinition server{text::summary(entry["name"].string(), 100), "the editor", McpDefinition::Author::editor};
  if (const auto program = entry["command"].string(); !program.empty()) {
    server.command.emplace_back(program);
    for (const auto argument : entry["args"].items()) server.command.emplace_back(argument.string());
    server.env = values_of(entry["env"]);
  } else {
    server.url = entry["url"].string();
    server.headers = values_of(entry["headers"]);
  }
  if (server.name.empty() || (server.command.empty() && server.url.empty()))
    server.fault = "The editor gave it no name, or neither a command nor a URL.";
  return server;
}

}  // namespace

Result<std::vector<McpDefinition>> read_mcp_servers(Json list) {
  const auto entries = list.items();
  if (entries.size() > max_mcp_servers_in_file)
    return failure(ErrorCode::invalid_params, "A session has at most {} MCP servers.", max_mcp_servers_in_file);
  std::vector<McpDefinition> servers;
  for (const auto entry : entries) servers.push_back(read_server(entry));
  return servers;
}

}  // namespace subagentd::acp
