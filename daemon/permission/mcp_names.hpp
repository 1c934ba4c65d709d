#pragma once

#include "permission/rules.hpp"

/// How the tools of MCP servers are named, and which of them a rule means. Servers and tools may be called anything,
/// while providers take only letters, digits, `_` and `-`, and 64 of them.
namespace subagentd::permission {

/// `mcp__SERVER__`
std::string mcp_prefix(std::string_view server);
/// `mcp__SERVER__TOOL`, however long. Rules are matched against this.
std::string mcp_name(std::string_view server, std::string_view tool);
/// What a model is offered: the same, with a hash in place of its middle if it is too long.
std::string offered_name(std::string_view name);

/// Whether a tool's name could belong to either server.
bool mcp_names_clash(std::string_view server, std::string_view other);

/// Whether a rule's tool is this one. An MCP tool is also known by its server's own spelling, and in any case.
bool names_tool(std::string_view pattern, std::string_view tool);
bool may_name_tool_of(std::string_view pattern, std::string_view server);

/// The rule that denies every tool that the server could have; null if there is none.
const Rule* denial_of_server(const Rules& rules, std::string_view server);

}  // namespace subagentd::permission
