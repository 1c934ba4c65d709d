#include "platform/placeholders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "base/ids.hpp"
#include "platform/files.hpp"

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

bool move(const std::string& from, const std::string& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

bool is_empty(const std::string& folder) { return files::list(folder, 0).has_value(); }

}  // namespace

Result<Placeholders> Placeholders::hold(const std::string& workspace, Plan plan) {
  if (plan.paths.empty()) return Placeholders(Fd(), {});
  Fd lock(open(workspace.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || !lock_shared(lock)) return system_failure("lock", workspace);
  Placeholders held(std::move(lock), std::move(plan));
  for (const auto& path : held.plan_.paths) {
    if (held.place(path)) {
      held.made_.push_back(path);
    } else if (errno != EEXIST) {
      return system_failure("protect", path);
    }
  }
  return held;
}

Placeholders::~Placeholders() {
  if (!lock_ || flock(lock_.get(), LOCK_UN) != 0 || flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return;
  std::for_each(plan_.paths.rbegin(), plan_.paths.rend(), [this](const std::string& path) { clear(path); });
}

bool Placeholders::place(const std::string& path) const {
  return move(shelved(path), path) || mkdir(path.c_str(), S_ISVTX | ACCESSPERMS) == 0;
}

void Placeholders::clear(const std::string& path) const {
  struct stat info = {};
  if (lstat(path.c_str(), &info) != 0 || !S_ISDIR(info.st_mode)) return;
  const bool is_marked = (info.st_mode & S_ISVTX) != 0;
  if (!is_marked && std::ranges::find(made_, path) == made_.end()) return;
  if (!is_empty(path)) {
    // It has been given content, and is a real folder from now on.
    fchmodat(AT_FDCWD, path.c_str(), info.st_mode & ALLPERMS & ~S_ISVTX, AT_SYMLINK_NOFOLLOW);
  } else if (!is_marked || !move(path, shelved(path))) {
    rmdir(path.c_str());
  } else if (!is_empty(shelved(path))) {
    move(shelved(path), path);  // Someone wrote in it at that very moment.
  }
}

std::string Placeholders::shelved(const std::string& path) const {
  return files::join(plan_.shelf, fmt::format("{:x}", stable_hash(path)));
}

}  // namespace subagentd
