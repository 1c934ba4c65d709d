#pragma once

#include <memory>

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Sends every model request of the process, on the loop: queues it for its provider, streams the reply, tries again
/// where that may help, and fails over to the request's next model. An error says what to do, and never holds the key.
class ModelClient {
 public:
  explicit ModelClient(HttpClient& http);
  ModelClient(const ModelClient&) = delete;
  ModelClient& operator=(const ModelClient&) = delete;
  ~ModelClient();

  Task<Result<ModelReply>> complete(ModelRequest request, ReplyListener& listener, std::stop_token stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace subagentd
