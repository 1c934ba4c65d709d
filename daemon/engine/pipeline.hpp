#pragma once

#include "engine/turn.hpp"
#include "tools/tool.hpp"

namespace subagentd {

/// The one way that a tool call takes: describe it, decide, ask if need be, run. It logs tool.started and
/// tool.finished, and throws nothing.
Task<> run_call(const Turn& turn, const protocol::ToolCall& call);

/// Logs tool.finished.
void finish_call(const Turn& turn, const std::string& call_id, std::string title, Result<tools::Outcome> outcome);

}  // namespace subagentd
