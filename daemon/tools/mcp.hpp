#pragma once

#include "tools/tool.hpp"

namespace subagentd::mcp {
class Server;
struct Offer;
}  // namespace subagentd::mcp

namespace subagentd::tools {

/// A tool for each that the server offers. They hold both.
std::vector<Tool> mcp_tools(const std::shared_ptr<mcp::Server>& server, const std::shared_ptr<const mcp::Offer>& offer);

}  // namespace subagentd::tools
