#pragma once

#include "model/setback.hpp"

namespace subagentd {

using Attempt = tl::expected<ModelReply, Setback>;

Task<Attempt> attempt(HttpClient& http, const ModelRequest& request, ReplyListener& listener, std::stop_token stop);

}  // namespace subagentd
