#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "protocol/text.hpp"

namespace subagentd::files {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
constexpr int max_links = 40;

Stamp stamp_of(const struct stat& info) {
  return {info.st_ino, info.st_size, (info.st_mtim.tv_sec * nanoseconds_per_second) + info.st_mtim.tv_nsec};
}

Result<void> make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return system_failure("make the folder", path, error.value());
  return {};
}

/// As git does it: whoever may read the file may run it.
mode_t with_executable(mode_t mode, std::optional<bool> executable) {
  if (!executable || *executable == ((mode & S_IXUSR) != 0)) return mode;
  return *executable ? mode | ((mode & 0444) >> 2) : mode & ~0111U;
}

Result<Stamp> fill_and_rename(const Fd& file, const std::string& temporary, const std::string& path,
                              std::string_view content) {
  if (auto written = write_all(file, content); !written) return failure(written.error());
  struct stat info = {};
  if (fsync(file.get()) != 0 || fstat(file.get(), &info) != 0) return system_failure("write", path);
  if (rename(temporary.c_str(), path.c_str()) != 0) return system_failure("replace", path);
  return stamp_of(info);
}

}  // namespace

Status status(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return {};
  return {S_ISREG(info.st_mode)   ? Kind::file
          : S_ISDIR(info.st_mode) ? Kind::folder
                                  : Kind::special,
          stamp_of(info), (info.st_mode & S_IXUSR) != 0};
}

// Not std::filesystem::weakly_canonical, which stops at a link to nothing and tidies what follows a missing part by
// its spelling. Either would let a path be judged as one file and opened as another.
Result<std::string> resolve(const std::string& path) {
  if (path.size() >= PATH_MAX) return failure(ErrorCode::too_large, "The path is over {} bytes.", PATH_MAX - 1);
  if (path.find('\0') != std::string::npos) return failure(ErrorCode::invalid_params, "The path holds a NUL byte.");
  std::string resolved = "/";
  std::string pending = path;
  std::array<char, PATH_MAX> target;
  int links = 0;
  for (std::string_view rest = pending; !rest.empty();) {
    const auto name = text::take_until(rest, '/');
    if (name.empty() || name == ".") continue;
    auto next = name == ".." ? std::string(folder_of(resolved)) : join(resolved, name);
    const auto length = readlink(next.c_str(), target.data(), target.size());
    if (length <= 0) {
      resolved = std::move(next);
      continue;
    }
    if (++links > max_links) return system_failure("follow", path, ELOOP);
    if (target[0] == '/') resolved = "/";
    pending = join({target.data(), static_cast<std::size_t>(length)}, rest);
    rest = pending;
  }
  return resolved;
}

std::string join(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string_view folder_of(std::string_view path) { return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)); }

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

Result<OpenFile> open_regular(const std::string& path) {
  Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat info = {};
  if (!file || fstat(file.get(), &info) != 0) return system_failure("read", path);
  if (S_ISDIR(info.st_mode)) return failure(ErrorCode::io_failed, "{} is a folder, not a file.", path);
  if (!S_ISREG(info.st_mode)) return failure(ErrorCode::io_failed, "{} is a pipe or a device, not a file.", path);
  return OpenFile{std::move(file), stamp_of(info)};
}

Result<std::size_t> read_some(const Fd& file, std::string& out, std::size_t bytes) {
  const auto before = out.size();
  out.resize(before + bytes);
  const auto count = ::read(file.get(), out.data() + before, bytes);
  if (count < 0) return system_failure("read", "the file");
  out.resize(before + static_cast<std::size_t>(count));
  return static_cast<std::size_t>(count);
}

Result<std::string> read(const std::string& path, std::size_t max_bytes) {
  const auto file = open_regular(path);
  if (!file) return failure(file.error());
  std::string content;
  // The size is only a hint: a file may grow, and those of /proc claim to be empty.
  for (auto expected = static_cast<std::size_t>(file->stamp.size); std::max(expected, content.size()) <= max_bytes;) {
    const auto count = read_some(file->fd, content, std::max<std::size_t>(std::exchange(expected, 0), 4096));
    if (!count) return failure(count.error());
    if (*count == 0) return content;
  }
  return failure(ErrorCode::too_large, "{} is over the limit of {} KiB.", path, max_bytes >> 10);
}

Result<void> write_all(const Fd& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0) return system_failure("write", "the file");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Result<Fd> open_private(const std::string& path) {
  Fd file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  if (!file) return system_failure("open", path);
  return file;
}

Result<Stamp> replace(const std::string& path, std::string_view content, std::optional<bool> executable) {
  static std::atomic<unsigned> serial;
  const std::string folder(folder_of(path));
  if (auto made = make_folders(folder); !made) return failure(made.error());

  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // A rename asks only the folder's leave, and would step over a file that was made read-only.
  if (exists && access(path.c_str(), W_OK) != 0) return system_failure("write", path);

  const auto temporary = join(folder, fmt::format(".subagentd-{}-{}.tmp", getpid(), ++serial));
  const Fd file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     exists                       ? S_IRUSR | S_IWUSR
                     : executable.value_or(false) ? 0777
                                                  : 0666));
  if (!file) return system_failure("write in", folder);
  if (exists) {
    std::ignore = fchown(file.get(), old.st_uid, old.st_gid);  // Only root can give a file away.
    fchmod(file.get(), with_executable(old.st_mode & ALLPERMS, executable));
  }
  auto stamp = fill_and_rename(file, temporary, path, content);
  if (!stamp) unlink(temporary.c_str());
  return stamp;
}

Result<void> remove(const std::string& path) {
  if (unlink(path.c_str()) != 0) return system_failure("remove", path);
  return {};
}

Result<void> make_private_folder(const std::string& path) {
  if (auto made = make_folders(std::string(folder_of(path))); !made) return made;
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) return system_failure("make the folder", path);
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return system_failure("open", path);
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid()) {
    return failure(ErrorCode::io_failed, "{} is not a folder of your own. Remove it, or change its owner.", path);
  }
  const bool open_to_others = (info.st_mode & (S_IRWXG | S_IRWXO)) != 0;
  if (open_to_others && chmod(path.c_str(), S_IRWXU) != 0) return system_failure("protect", path);
  return {};
}

Result<std::vector<Entry>> list(const std::string& folder, std::size_t max_entries) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (entries.size() == max_entries) {
      return failure(ErrorCode::too_large, "{} has more than {} entries.", folder, max_entries);
    }
    std::error_code ignored;
    const auto kind = at->is_symlink(ignored)        ? Kind::link
                      : at->is_directory(ignored)    ? Kind::folder
                      : at->is_regular_file(ignored) ? Kind::file
                                                     : Kind::special;
    entries.push_back({at->path().filename(), kind});
  }
  if (error) return system_failure("list", folder, error.value());
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

void remove_older_than(const std::string& folder, int days) {
  const auto oldest_kept = fs::file_time_type::clock::now() - std::chrono::days(days);
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    std::error_code ignored;
    if (at->last_write_time(ignored) < oldest_kept) fs::remove_all(at->path(), ignored);
  }
}

}  // namespace subagentd::files
