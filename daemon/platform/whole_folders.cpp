#include "platform/whole_folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

namespace subagentd::files {
namespace {

namespace fs = std::filesystem;

void for_each_entry(const std::string& folder, const auto& visit) {
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    struct stat info = {};
    if (lstat(at->path().c_str(), &info) == 0) visit(at->path().c_str(), info);
  }
}

}  // namespace

Result<void> remove_folder(const std::string& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error) {
    // Some tools, such as Go's, leave folders that even their owner may not change.
    for_each_entry(folder, [](const char* path, const struct stat& info) {
      if (S_ISDIR(info.st_mode)) chmod(path, S_IRWXU);
    });
    fs::remove_all(folder, error);
  }
  if (error) return system_failure("remove", folder, error.value());
  return {};
}

std::int64_t bytes_under(const std::string& folder) {
  std::int64_t bytes = 0;
  for_each_entry(folder, [&](const char* /*path*/, const struct stat& info) {
    if (S_ISREG(info.st_mode) && info.st_nlink > 0) bytes += info.st_size / static_cast<std::int64_t>(info.st_nlink);
  });
  return bytes;
}

Result<Fd> lock_folder(const std::string& folder, Sharing sharing) {
  Fd opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened) return system_failure("open", folder);
  while (flock(opened.get(), sharing == Sharing::shared ? LOCK_SH : LOCK_EX) != 0) {
    if (errno != EINTR) return system_failure("lock", folder);
  }
  return opened;
}

}  // namespace subagentd::files
