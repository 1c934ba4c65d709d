#pragma once

#include "mcp/channel.hpp"
#include "mcp/offer.hpp"

namespace subagentd::mcp {

struct ToolCall {
  const ToolInfo& tool;
  std::string arguments;  ///< A JSON object.
  Caller& caller;
};

/// Gives the complete result, after any rounds in which a stateless server asks for input.
Task<Result<Response>> call_tool(Channel& channel, const ToolCall& call, std::chrono::seconds time_limit,
                                 std::stop_token stop);

}  // namespace subagentd::mcp
