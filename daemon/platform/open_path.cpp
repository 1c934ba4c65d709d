#include "platform/open_path.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include "protocol/text.hpp"

namespace subagentd::files {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

enum class IfMissing : std::uint8_t { fail, make };

/// With O_PATH, O_NOFOLLOW opens a link itself where it would otherwise fail.
bool is_link(const Fd& file) {
  struct stat info = {};
  return fstat(file.get(), &info) == 0 && S_ISLNK(info.st_mode);
}

/// Opens one name at a time, each from the folder before it.
Result<Fd> walk(const std::string& path, int flags, IfMissing if_missing, std::string_view verb) {
  Fd at(open("/", O_PATH | O_CLOEXEC));
  for (auto rest = path == "/" ? "." : std::string_view(path); !rest.empty();) {
    const std::string name(text::take_until(rest, '/'));
    if (name.empty()) continue;
    const auto open_next = [&] {
      return openat(at.get(), name.c_str(), (rest.empty() ? flags : O_PATH) | O_NOFOLLOW | O_CLOEXEC);
    };
    int next = open_next();
    const bool makes = next < 0 && errno == ENOENT && if_missing == IfMissing::make;
    if (makes && (mkdirat(at.get(), name.c_str(), ACCESSPERMS) == 0 || errno == EEXIST)) next = open_next();
    if (next < 0) return errno == ELOOP ? became_link(path) : system_failure(verb, path);
    at = Fd(next);
    if (is_link(at)) return became_link(path);
  }
  return at;
}

}  // namespace

Stamp stamp_of(const struct stat& info) {
  return {info.st_ino, info.st_size, (info.st_mtim.tv_sec * nanoseconds_per_second) + info.st_mtim.tv_nsec};
}

Result<Fd> open_path(const std::string& path, int flags, Links links, std::string_view verb) {
  if (links == Links::follow) {
    Fd file(open(path.c_str(), flags | O_CLOEXEC));
    if (!file) return system_failure(verb, path);
    return file;
  }
  open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC), .resolve = RESOLVE_NO_SYMLINKS};
  Fd file(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
  if (file) return file;
  // Linux before 5.6 lacks the call, and some containers forbid it.
  if (errno == ENOSYS || errno == EPERM) return walk(path, flags, IfMissing::fail, verb);
  return errno == ELOOP ? became_link(path) : system_failure(verb, path);
}

Result<Fd> make_folder_without_links(const std::string& path) {
  return walk(path, O_PATH, IfMissing::make, "make the folder");
}

Failure became_link(std::string_view path) {
  return failure(ErrorCode::denied, "{} has become a link to somewhere else, so it was left alone.", path);
}

}  // namespace subagentd::files
