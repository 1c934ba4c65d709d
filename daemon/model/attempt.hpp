#pragma once

#include "model/sending.hpp"
#include "model/setback.hpp"

namespace subagentd {

/// Sends once, and reads the reply. Calls `on_begun` once the model has read the request and started to answer.
Task<Attempt> attempt(HttpClient& http, const Sending& sending, ReplyListener& listener, const loop::Callback& on_begun,
                      std::stop_token stop);

}  // namespace subagentd
