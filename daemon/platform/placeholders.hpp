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
  /// Blocks. `paths` lie in `workspace`, and a folder comes before what it holds.
  static Result<Placeholders> hold(const std::string& workspace, std::vector<std::string> paths);

  Placeholders(Placeholders&&) = default;
  ~Placeholders();

 private:
  Placeholders(Fd lock, std::vector<std::string> paths) : lock_(std::move(lock)), paths_(std::move(paths)) {}

  Fd lock_;
  std::vector<std::string> paths_;
  std::vector<std::string> made_;  ///< For file systems that keep no modes.
};

}  // namespace subagentd
