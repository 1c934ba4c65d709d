#pragma once

#include "engine/forest.hpp"
#include "engine/turn.hpp"

namespace subagentd {

/// A turn that the user has prompted, ready to begin. Nothing of it is logged yet.
struct Opening {
  Turn turn;
  protocol::Prompt prompt;
  std::vector<protocol::Notice> notices;
};

/// Reads the workspace anew, and chooses the agent and the model.
Task<Result<Opening>> prepare_turn(Services& services, SessionHandle handle, const protocol::PromptSession& request,
                                   Environment env);

}  // namespace subagentd
