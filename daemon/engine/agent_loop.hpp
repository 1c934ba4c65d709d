#pragma once

#include "engine/ending.hpp"
#include "engine/turn.hpp"

namespace subagentd {

/// Asks the model and runs its calls, until it answers or something stops it.
Task<Ending> run_agent_loop(const Turn& turn);

/// How a turn ends that has been stopped: by the user, by a time budget, or by the daemon's own end.
Ending stopped(const Turn& turn);

}  // namespace subagentd
