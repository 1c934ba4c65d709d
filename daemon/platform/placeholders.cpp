#include "platform/placeholders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

namespace subagentd {
namespace {

/// Whoever is clearing up has it alone, for a moment.
bool lock_shared(const Fd& folder) {
  constexpr int max_tries = 5000;
  for (int tries = 1; flock(folder.get(), LOCK_SH | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK || tries == max_tries) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace

Result<Placeholders> Placeholders::hold(const std::string& workspace, std::vector<std::string> paths) {
  if (paths.empty()) return Placeholders(Fd(), {});
  Fd lock(open(workspace.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || !lock_shared(lock)) return system_failure("lock", workspace);
  Placeholders held(std::move(lock), std::move(paths));
  for (const auto& path : held.paths_) {
    if (mkdir(path.c_str(), S_ISVTX | ACCESSPERMS) == 0) {
      held.made_.push_back(path);
    } else if (errno != EEXIST) {
      return system_failure("protect", path);
    }
  }
  return held;
}

Placeholders::~Placeholders() {
  if (!lock_ || flock(lock_.get(), LOCK_UN) != 0 || flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return;
  std::ranges::reverse(paths_);
  for (const auto& path : paths_) {
    struct stat info = {};
    if (lstat(path.c_str(), &info) != 0 || !S_ISDIR(info.st_mode)) continue;
    if ((info.st_mode & S_ISVTX) == 0 && std::ranges::find(made_, path) == made_.end()) continue;
    // One that has been given content is a real folder from now on.
    if (rmdir(path.c_str()) != 0 && errno == ENOTEMPTY) {
      fchmodat(AT_FDCWD, path.c_str(), info.st_mode & ALLPERMS & ~S_ISVTX, AT_SYMLINK_NOFOLLOW);
    }
  }
}

}  // namespace subagentd
