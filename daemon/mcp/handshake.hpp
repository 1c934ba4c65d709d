#pragma once

#include "mcp/channel.hpp"

namespace subagentd::mcp {

/// For starting a server and listing its tools. A first `npx` has much to download.
inline constexpr std::chrono::seconds start_time_limit{120};

/// A channel whose version has been agreed.
struct Connection {
  std::shared_ptr<Channel> channel;
  std::string instructions;
  bool has_tools = false;
};

/// Starts or reaches the server, and finds out which era of the protocol it speaks.
Task<Result<Connection>> connect(Launch launch, HttpClient& http, std::stop_token stop);

}  // namespace subagentd::mcp
