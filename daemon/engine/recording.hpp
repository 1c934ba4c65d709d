#pragma once

#include "engine/turn.hpp"
#include "store/journal.hpp"
#include "tools/tool.hpp"

/// Keeping what is needed to show and undo a turn's changes. What happens in a worktree counts only once it is merged.
namespace subagentd {

Snapshots snapshots_of(const Workspace& workspace, const Tree& tree, const DataFolder& data, const Environment& env);

/// A worktree has a journal of its own, which goes with it.
Journal journal_of(const Turn& turn, const Workspace& workspace);

/// Before a change is made in `workspace`. A failure prevents it.
Task<Result<void>> record_change(const Turn& turn, const Workspace& workspace, const std::string& call_id,
                                 const Place& place, const Journal::Versions& versions);
/// After the call: forgets a change that was not made.
Task<> settle_change(const Turn& turn, const Workspace& workspace, const std::string& call_id,
                     Result<tools::Outcome>& outcome);

/// Before the tree's first command that might change files. Later ones cost nothing.
Task<> snapshot_once(const Turn& turn);

}  // namespace subagentd
