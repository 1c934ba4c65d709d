#pragma once

#include "engine/turn.hpp"
#include "tools/tool.hpp"

/// A child starts with its task's prompt and nothing else of its parent's, and the parent gets only its report.
/// A waiting parent holds no resource, so nesting cannot deadlock.
namespace subagentd {

/// For a model's `task` call: starts a child or goes on with one.
Task<Result<tools::Outcome>> run_task(const Turn& parent, const std::string& call_id, const tools::Delegation& task);

/// For the user's own @agent.
Task<Result<tools::Outcome>> run_errand(const Turn& parent, const std::string& call_id, const Errand& errand);

}  // namespace subagentd
