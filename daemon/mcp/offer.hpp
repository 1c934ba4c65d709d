#pragma once

#include <stop_token>

#include "base/loop.hpp"
#include "mcp/headers.hpp"
#include "protocol/json/writer.hpp"

namespace subagentd::mcp {

struct Connection;

struct ToolInfo {
  std::string name;  ///< The server's own.
  std::string full_name;
  std::string offered_name;
  std::string description;
  RawJson schema;
  bool only_reads = false;  ///< By the server's word.
  std::vector<MirroredArgument> mirrored;
};

/// What a server offers at one time.
struct Offer {
  std::string version;  ///< Of the protocol.
  std::string instructions;
  std::vector<ToolInfo> tools;        ///< By name, whatever the server's order, so that a request's prefix is stable.
  std::vector<std::string> left_out;  ///< A sentence for each tool that cannot be used.
  /// When to ask again. A server with a session says so itself.
  loop::Clock::time_point expiry = loop::Clock::time_point::max();
};

Task<Result<Offer>> read_offer(Connection connection, std::string server, bool over_http, std::stop_token stop);

}  // namespace subagentd::mcp
