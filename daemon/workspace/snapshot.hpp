#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"
#include "protocol/error.hpp"
#include "workspace/file_version.hpp"

namespace subagentd {

class Blobs;
struct Manifest;

/// Records a workspace's files as they are, byte for byte: all that git tracks or would track, in submodules and
/// nested repositories too. It writes only in its own folder, and runs nothing that a repository names.
/// Every call blocks; any number may run at once, in any number of processes.
class Snapshots {
 public:
  /// Given a path relative to the workspace, says whether to leave that file out. Called from any thread.
  using Skip = std::function<bool(std::string_view)>;

  /// Of a larger file, it is known only whether it has changed.
  static constexpr std::size_t max_file_bytes = 32 << 20;
  /// The same goes for further files, once one call has copied or returned this much.
  static constexpr std::size_t max_total_bytes = 512 << 20;

  Snapshots(std::string workspace, std::string store_folder, Environment env, Skip skip = {});

  bool is_git() const;

  /// Returns an id that stays valid across restarts, until it is forgotten.
  Result<std::string> take() const;

  /// Sorted by path. What was ignored then is left out even if it no longer is.
  Result<std::vector<FileDifference>> changes_since(const std::string& id) const;

  /// Also lets go of the repository's packs, which the snapshot keeps on disk after a gc has replaced them.
  Result<void> forget(const std::string& id) const;
  /// Removes the copies of files that only forgotten snapshots held.
  Result<void> sweep() const;

 private:
  friend class Worktree;

  Result<std::string> folder_of(const std::string& id) const;
  Result<Blobs> open_blobs(const std::string& snapshot_folder, const Manifest& manifest) const;
  Result<void> record(const std::string& snapshot_folder, const Manifest& previous) const;
  bool skips(std::string_view path) const;

  std::string workspace_;
  std::string store_folder_;
  Environment env_;
  Skip skip_;
};

}  // namespace subagentd
