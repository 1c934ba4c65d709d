#pragma once

#include "model/attempt.hpp"
#include "model/cold_prefixes.hpp"
#include "model/limiter.hpp"

namespace subagentd {

/// What all the requests of the process share.
struct Traffic {
  explicit Traffic(HttpClient& client) : http(client) {
    connections.set_ceiling(HttpClient::max_connections() * 3 / 4);
  }

  HttpClient& http;
  std::map<std::string, Limiter> limiters;  ///< By account.
  /// For subagents' requests to all providers together. The rest is left to roots, tools and MCP servers.
  Limiter connections;
  ColdPrefixes cold_prefixes;
  Expiring<Quirks> learnt_quirks{std::chrono::hours(1)};
};

/// Gets one model's reply to one request: waits its turn, and sends as often as may help.
Task<Attempt> deliver(Traffic& traffic, const ModelRequest& request, const Model& model, ReplyListener& listener,
                      std::stop_token stop);

}  // namespace subagentd
