#pragma once

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Why one sending of a request failed, and whether another is worth making.
struct Setback {
  Error error;
  bool passing = false;
  std::optional<std::chrono::milliseconds> retry_after;
};

using Attempt = tl::expected<ModelReply, Setback>;

Task<Attempt> attempt(HttpClient& http, const ModelRequest& request, ReplyListener& listener, std::stop_token stop);

}  // namespace subagentd
