#pragma once

#include "engine/ending.hpp"
#include "engine/turn.hpp"

namespace subagentd {

/// Runs the turn's errands side by side, and logs them as `task` calls, so that the model knows of them later.
/// One answer is the reply, and ends the turn. Several are left for the model to sum up.
Task<std::optional<Ending>> run_errands(const Turn& turn);

}  // namespace subagentd
