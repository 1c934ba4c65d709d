#pragma once

#include "engine/turn.hpp"

/// Model requests. Each is checked against the turn's allowance just before it is sent, and its usage is logged.
namespace subagentd {

/// With the session's history: streams the reply as events, and logs it. If it fails half-way, the words that had come
/// are logged all the same. Each call of the reply has been given an id.
Task<Result<ModelReply>> ask_model(const Turn& turn, std::string_view instructions);

/// Apart from the conversation: no history, no tools, and nothing streamed.
Task<Result<ModelReply>> ask_model_aside(const Turn& turn, std::string_view instructions, std::string question);

}  // namespace subagentd
