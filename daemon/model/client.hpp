#pragma once

#include <map>

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Sends every model request of the process, on the loop: queues it for its provider, streams the reply, and tries
/// again where that may help. An error says what to do, and never holds the key.
class ModelClient {
 public:
  explicit ModelClient(HttpClient& http) : http_(http) {}

  Task<Result<ModelReply>> complete(ModelRequest request, ReplyListener& listener, std::stop_token stop);

 private:
  Gate& gate_of(const Model& model);

  HttpClient& http_;
  std::map<std::string, Gate> gates_;
};

}  // namespace subagentd
