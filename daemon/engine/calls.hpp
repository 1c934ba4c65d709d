#pragma once

#include <span>

#include "engine/turn.hpp"

namespace subagentd {

/// Runs the calls of one step. Reads and subagents run side by side. A write or a command waits for the reads before
/// it, and all that follows waits for it. Each call gets exactly one result, whatever happens.
Task<> run_calls(const Turn& turn, std::span<const protocol::ToolCall> calls);

}  // namespace subagentd
