#pragma once

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Runs llama.cpp's server for each downloaded model that is in use. One starts with its model's first request, starts
/// again after a crash, and stops when it has long been idle or we end. It listens on a socket that only the user can
/// open. Use it on the loop.
class OwnServers {
 public:
  /// The path of a server's socket. The server stays for as long as this is held.
  using Lease = std::shared_ptr<const std::string>;

  explicit OwnServers(HttpClient& http) : http_(http) {}

  /// Ends once the model is loaded.
  Task<Result<Lease>> serve(const Model& model, const Environment& env, std::stop_token stop);

 private:
  class Server;

  HttpClient& http_;
  std::map<std::string, std::shared_ptr<Server>> servers_;  ///< By all that their command lines hold.
};

}  // namespace subagentd
