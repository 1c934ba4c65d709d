#include "platform/locks.hpp"

#include <fcntl.h>

#include <thread>

#include "base/ids.hpp"
#include "platform/files.hpp"

namespace subagentd {

Result<LockFile> LockFile::open(const std::string& path) {
  auto file = files::open_private(path);
  if (!file) return failure(file.error());
  return LockFile(std::move(*file));
}

bool LockFile::try_lock(std::string_view name) const { return set(name, F_WRLCK); }

bool LockFile::lock(std::string_view name, std::chrono::milliseconds patience) const {
  // The kernel's own wait has no time limit.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!try_lock(name)) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

void LockFile::unlock(std::string_view name) const { set(name, F_UNLCK); }

bool LockFile::set(std::string_view name, short type) const {
  // A name is one byte of the file, which may lie far past its end.
  struct flock range = {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(stable_hash(name) >> 2);
  range.l_len = 1;
  return fcntl(file_.get(), F_OFD_SETLK, &range) == 0;
}

}  // namespace subagentd
