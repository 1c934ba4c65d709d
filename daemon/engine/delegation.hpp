#pragma once

#include "engine/turn.hpp"
#include "tools/tool.hpp"

namespace subagentd {

/// Starts a child with the task's prompt and nothing else of its parent's, waits for it, and gives its report.
/// The waiting parent holds no resource, so nesting cannot deadlock.
Task<Result<tools::Outcome>> run_child(const Turn& parent, const std::string& call_id, const tools::Delegation& task);

}  // namespace subagentd
