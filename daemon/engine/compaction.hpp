#pragma once

#include "engine/turn.hpp"

/// Replacing a session's earlier messages with a summary. The log keeps them all; only the model's view shrinks.
namespace subagentd {

bool can_compact(const Turn& turn);
/// Only where the model's window is known. Elsewhere, the provider's refusal is the sign.
bool is_nearly_full(const Turn& turn);

/// The model writes the summary. The daemon adds what must not depend on that: the task, the subagents and the plan.
Task<Result<void>> compact(const Turn& turn);

}  // namespace subagentd
