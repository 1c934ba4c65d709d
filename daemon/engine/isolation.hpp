#pragma once

#include "engine/turn.hpp"

/// `isolation: worktree`: a turn works in a copy of its workspace, and its changes are merged back at its end.
namespace subagentd {

/// Makes the copy, unless an earlier turn has left one. If it fails, so does the turn: it never runs unisolated.
Task<Result<void>> enter_worktree(const Turn& turn);

/// Merges each changed file three-way, as a write that is judged and journalled like any other, and gives the paths
/// that were not merged. The worktree is removed only if there are none.
Task<std::vector<std::string>> leave_worktree(const Turn& turn, bool may_merge);

}  // namespace subagentd
