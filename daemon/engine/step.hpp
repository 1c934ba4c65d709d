#pragma once

#include "engine/turn.hpp"

namespace subagentd {

/// Makes one model request with the session's history, streams it as events, and logs the message and its usage.
/// If it fails half-way, the words that had come are logged all the same. Each call of the reply has been given an id.
Task<Result<ModelReply>> ask_model(const Turn& turn, std::string_view instructions);

}  // namespace subagentd
