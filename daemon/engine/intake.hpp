#pragma once

#include "engine/turn.hpp"

/// What the daemon makes of a user's prompt before any model sees it: /prompts, #files and @agents.
namespace subagentd {

/// If the text begins with the name of a prompt file: notes that in the scope, and gives the agent that it asks for.
/// Otherwise the session's own.
Result<const Agent*> choose_agent_for(const protocol::Prompt& prompt, const Session& session, Scope& scope);

/// Fills in the prompt's `model_text`, and the turn's errands. Gives what the user should be told.
Task<Result<std::vector<std::string>>> take_in(protocol::Prompt& prompt, Turn& turn);

}  // namespace subagentd
