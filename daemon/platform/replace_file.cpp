#include <fcntl.h>
#include <sys/xattr.h>

#include <atomic>
#include <map>

#include "platform/open_path.hpp"
#include "protocol/text.hpp"

namespace subagentd::files {
namespace {

constexpr mode_t anyone_reads = S_IRUSR | S_IRGRP | S_IROTH;
constexpr mode_t anyone_writes = S_IWUSR | S_IWGRP | S_IWOTH;
constexpr mode_t anyone_runs = S_IXUSR | S_IXGRP | S_IXOTH;

/// As git does it: whoever may read the file may run it.
mode_t with_executable(mode_t mode, std::optional<bool> executable) {
  if (!executable || *executable == ((mode & S_IXUSR) != 0)) return mode;
  return *executable ? mode | ((mode & anyone_reads) >> 2) : mode & ~anyone_runs;
}

/// For the calls that tell their size when they are given no room.
std::string sized(const auto& get) {
  std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(get(nullptr, 0), 0)), '\0');
  if (!bytes.empty()) bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(get(bytes.data(), bytes.size()), 0)));
  return bytes;
}

/// Extended attributes, which hold access lists and security labels too.
std::map<std::string, std::string> attributes_of(const Fd& file) {
  std::map<std::string, std::string> attributes;
  const auto names = sized([&](char* out, std::size_t room) { return flistxattr(file.get(), out, room); });
  for (std::string_view rest = names; !rest.empty();) {
    const std::string name(text::take_until(rest, '\0'));
    if (name == "security.ima" || name == "security.evm") continue;  // The kernel's checksums of the content.
    attributes[name] =
        sized([&](char* out, std::size_t room) { return fgetxattr(file.get(), name.c_str(), out, room); });
  }
  return attributes;
}

bool copy_attributes(const Fd& from, const Fd& to) {
  const auto wanted = attributes_of(from);
  for (const auto& [name, value] : attributes_of(to)) {
    if (!wanted.contains(name)) fremovexattr(to.get(), name.c_str());  // Inherited from the folder.
  }
  for (const auto& [name, value] : wanted) fsetxattr(to.get(), name.c_str(), value.data(), value.size(), 0);
  return attributes_of(to) == wanted;
}

/// A file that has no name until it is whole, where the file system can do that, so that a kill leaves nothing behind.
class Draft {
 public:
  Draft(const Fd& folder, mode_t mode) : folder_(folder) {
    static const bool can_name_later = access("/proc/self/fd", F_OK) == 0;
    if (can_name_later) file_ = Fd(openat(folder.get(), ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (file_) return;
    file_ = Fd(openat(folder.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    is_named_ = static_cast<bool>(file_);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (is_named_) unlinkat(folder_.get(), name_.c_str(), 0);
  }

  const Fd& file() const { return file_; }

  /// Linux cannot link over a name, so a file that replaces another has a name of its own for an instant.
  bool rename_to(const std::string& name) {
    if (!is_named_ && !link_as(name_)) return false;
    is_named_ = renameat(folder_.get(), name_.c_str(), folder_.get(), name.c_str()) != 0;
    return !is_named_;
  }

  bool create_as(const std::string& name) { return is_named_ ? rename_to(name) : link_as(name); }

 private:
  static std::string unused_name() {
    static std::atomic<unsigned> serial;
    return fmt::format(".subagentd-{}-{}.tmp", getpid(), ++serial);
  }

  bool link_as(const std::string& name) const {
    const auto handle = fmt::format("/proc/self/fd/{}", file_.get());
    return linkat(AT_FDCWD, handle.c_str(), folder_.get(), name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  const Fd& folder_;
  std::string name_ = unused_name();
  Fd file_;
  bool is_named_ = false;
};

/// Works from a handle on the folder, so that nothing done to the path meanwhile can send the content elsewhere.
class Replacement {
 public:
  Replacement(Fd folder, const std::string& path, std::string_view content, std::optional<bool> executable)
      : folder_(std::move(folder)), path_(path), name_(name_of(path)), content_(content), executable_(executable) {}

  Result<Stamp> make() {
    const Fd old = open_old(O_RDONLY);
    if (!old && errno == ENOENT) return create();
    if (!old && errno == ELOOP) return became_link(path_);
    if (!old || fstat(old.get(), &old_) != 0) return system_failure("write", path_);
    if (!S_ISREG(old_.st_mode)) return failure(ErrorCode::io_failed, "{} is not a regular file.", path_);
    // A rename asks only the folder's leave, and root needs none: either would step over this.
    if ((old_.st_mode & anyone_writes) == 0 || faccessat(folder_.get(), name_.c_str(), W_OK, 0) != 0) {
      return failure(ErrorCode::io_failed, "{} is read-only. Ask the user whether it may be changed.", path_);
    }
    return old_.st_nlink > 1 ? overwrite() : swap(old);
  }

 private:
  Result<Stamp> create() const {
    Draft draft(folder_, with_executable(anyone_reads | anyone_writes, executable_));
    if (!draft.file()) return system_failure("write in", folder_of(path_));
    auto stamp = write_all(draft.file(), content_).and_then([&] { return settle(draft.file()); });
    if (!stamp || draft.create_as(name_)) return stamp;
    return errno == EEXIST ? changed_meanwhile() : system_failure("create", path_);
  }

  Result<Stamp> swap(const Fd& old) const {
    Draft draft(folder_, S_IRUSR | S_IWUSR);
    const auto& file = draft.file();
    if (!file && (errno == EACCES || errno == EPERM || errno == EROFS)) return overwrite();
    if (!file) return system_failure("write in", folder_of(path_));
    if (auto written = write_all(file, content_); !written) return failure(written.error());
    // In this order, since a write or a new owner clears the set-id bits, and an access list sets the mode.
    if (fchown(file.get(), old_.st_uid, old_.st_gid) != 0 || !copy_attributes(old, file)) return overwrite();
    if (fchmod(file.get(), new_mode()) != 0) return overwrite();
    auto stamp = settle(file);
    if (!stamp) return stamp;

    struct stat now = {};
    const bool is_there = fstatat(folder_.get(), name_.c_str(), &now, AT_SYMLINK_NOFOLLOW) == 0;
    if (!is_there || stamp_of(now) != stamp_of(old_)) return changed_meanwhile();
    if (draft.rename_to(name_)) return stamp;
    if (errno == EBUSY) return overwrite();  // It is a mount point, as a file that is lent to a container is.
    return system_failure("replace", path_);
  }

  Result<Stamp> overwrite() const {
    const Fd file = open_old(O_WRONLY);
    struct stat now = {};
    if (!file || fstat(file.get(), &now) != 0) return system_failure("write", path_);
    if (stamp_of(now) != stamp_of(old_)) return changed_meanwhile();
    // The room is claimed first, so that a full disk cannot leave half of each version.
    const auto size = std::ssize(content_);
    const bool has_room = size <= old_.st_size || fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) == 0;
    if (!has_room && errno != EOPNOTSUPP) return system_failure("write", path_);
    if (auto written = write_all(file, content_); !written) return failure(written.error());
    if (ftruncate(file.get(), size) != 0) return system_failure("write", path_);
    fchmod(file.get(), new_mode());  // Only its owner can.
    return settle(file);
  }

  Result<Stamp> settle(const Fd& file) const {
    struct stat info = {};
    if (fsync(file.get()) != 0 || fstat(file.get(), &info) != 0) return system_failure("write", path_);
    return stamp_of(info);
  }

  Fd open_old(int access) const {
    return Fd(openat(folder_.get(), name_.c_str(), access | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  }
  mode_t new_mode() const { return with_executable(old_.st_mode & ALLPERMS, executable_); }
  Failure changed_meanwhile() const { return failure(ErrorCode::conflict, "{} was changed meanwhile.", path_); }

  Fd folder_;
  const std::string& path_;
  std::string name_;
  std::string_view content_;
  std::optional<bool> executable_;
  struct stat old_ = {};
};

}  // namespace

Result<Stamp> replace(const std::string& path, std::string_view content, std::optional<bool> executable, Links links) {
  const auto resolved = links == Links::follow ? resolve(path) : path;
  if (!resolved) return failure(resolved.error());
  auto folder = make_folder_without_links(std::string(folder_of(*resolved)));
  if (!folder) return failure(folder.error());
  return Replacement(std::move(*folder), *resolved, content, executable).make();
}

Result<void> remove(const std::string& path, Links links) {
  const auto folder = open_path(std::string(folder_of(path)), O_PATH, links, "open");
  if (!folder) return failure(folder.error());
  if (unlinkat(folder->get(), std::string(name_of(path)).c_str(), 0) != 0) return system_failure("remove", path);
  return {};
}

}  // namespace subagentd::files
