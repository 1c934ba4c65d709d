#pragma once

#include <string>
#include <vector>

#include "platform/fd.hpp"

namespace subagentd {

/// A sandbox keeps a command from making a path by mounting something there, and a mount needs something to stand on.
/// So a path that is missing is an empty folder, which git does not see, for as long as any command needs it.
///
/// To remove one would undo the mounts on it in every sandbox. So all that use them, in any process, share a lock on
/// the workspace, and the last to leave clears up. It knows them by their sticky bit, even after a power cut.
class Placeholders {
 public:
  struct Plan {
    std::vector<std::string> paths;  ///< In the workspace. A folder comes before what it holds.
    /// Where they wait between commands, if it is on the same file system. To move a folder takes microseconds; to
    /// remove one takes milliseconds on a disk that discards freed blocks at once.
    std::string shelf;
  };

  /// Blocks.
  static Result<Placeholders> hold(const std::string& workspace, Plan plan);

  Placeholders(Placeholders&&) = default;
  ~Placeholders();

 private:
  Placeholders(Fd lock, Plan plan) : lock_(std::move(lock)), plan_(std::move(plan)) {}

  bool place(const std::string& path) const;
  void clear(const std::string& path) const;
  std::string shelved(const std::string& path) const;

  Fd lock_;
  Plan plan_;
  std::vector<std::string> made_;  ///< For file systems that keep no modes.
};

}  // namespace subagentd
