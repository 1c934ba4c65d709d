#pragma once

#include "workspace/snapshot.hpp"

namespace subagentd {

/// A copy of a workspace for one child to change, with a repository of its own that reads the parent's history.
/// The parent's repository does not know of it. Ignored files are links to the parent's; skipped files are absent.
/// It stays on disk until it is removed. Every call blocks.
class Worktree {
 public:
  /// `folder` must not exist yet, or be empty.
  static Result<Worktree> create(const Snapshots& parent, std::string folder);
  /// Of `parent`, only the store folder, the environment and the skip function matter.
  static Worktree reopen(const Snapshots& parent, std::string folder, std::string root, std::string base);

  const std::string& folder() const { return folder_; }
  /// The child's workspace. It lies as deep in `folder` as the parent's does in its repository.
  const std::string& root() const { return snapshots_.workspace_; }
  /// The snapshot of how `root` began.
  const std::string& base() const { return base_; }
  /// Of `root`, in the parent's store: the parent of a worktree made from this one.
  const Snapshots& snapshots() const { return snapshots_; }

  /// All that changed under `root` since it was created, by commands and commits too.
  /// New files that snapshots would skip are included, since they exist nowhere else.
  Result<std::vector<FileDifference>> changes() const;

  Result<void> remove() const;

 private:
  Worktree(Snapshots snapshots, std::string folder, std::string base);

  Result<void> fill(const Snapshots& source, const std::string& prefix) const;

  Snapshots snapshots_;
  std::string folder_;
  std::string base_;
};

}  // namespace subagentd
