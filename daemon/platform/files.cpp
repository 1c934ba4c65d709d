#include "platform/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "platform/open_path.hpp"
#include "protocol/text.hpp"

namespace subagentd::files {
namespace {

namespace fs = std::filesystem;

constexpr int max_links = 40;

Kind kind_of(mode_t mode) {
  return S_ISREG(mode) ? Kind::file : S_ISDIR(mode) ? Kind::folder : S_ISLNK(mode) ? Kind::link : Kind::special;
}

Status status_of(const struct stat& info) {
  return {kind_of(info.st_mode), stamp_of(info), (info.st_mode & S_IXUSR) != 0};
}

Kind kind_of(DIR* folder, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return kind_of(DTTOIF(entry.d_type));
  struct stat info = {};
  return fstatat(dirfd(folder), entry.d_name, &info, AT_SYMLINK_NOFOLLOW) == 0 ? kind_of(info.st_mode) : Kind::missing;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

Result<void> make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return system_failure("make the folder", path, error.value());
  return {};
}

}  // namespace

Status status(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return {};
  return status_of(info);
}

Result<Status> status(const std::string& path, Links links) {
  const auto file = open_path(path, O_PATH, links, "open");
  if (!file) return failure(file.error());
  struct stat info = {};
  if (fstat(file->get(), &info) != 0) return system_failure("open", path);
  return status_of(info);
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
    if (target[0] == '/') resolved.resize(1);
    pending = fmt::format("{}/{}", std::string_view(target.data(), static_cast<std::size_t>(length)), rest);
    rest = pending;
  }
  return resolved;
}

std::string join(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::string_view folder_of(std::string_view path) { return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)); }

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

Result<OpenFile> open_regular(const std::string& path, Links links) {
  auto file = open_path(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, links, "read");
  if (!file) return failure(file.error());
  struct stat info = {};
  if (fstat(file->get(), &info) != 0) return system_failure("read", path);
  if (S_ISDIR(info.st_mode)) return failure(ErrorCode::io_failed, "{} is a folder, not a file.", path);
  if (!S_ISREG(info.st_mode)) return failure(ErrorCode::io_failed, "{} is a pipe or a device, not a file.", path);
  return OpenFile{std::move(*file), stamp_of(info), status_of(info).executable};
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
  return open_regular(path).and_then([&](const OpenFile& file) { return read(file, path, max_bytes); });
}

Result<std::string> read(const OpenFile& file, std::string_view path, std::size_t max_bytes) {
  std::string content;
  // The size is only a hint: a file may grow, and those of /proc claim to be empty.
  const auto expected = static_cast<std::size_t>(file.stamp.size);
  while (std::max(expected, content.size()) <= max_bytes) {
    const auto count = read_some(file.fd, content, content.empty() && expected > 0 ? expected + 1 : 4096);
    if (!count) return failure(count.error());
    // To get less than was asked for, and just what was expected, is to have reached the end.
    if (*count == 0 || (*count == expected && content.size() == expected)) return content;
  }
  const bool in_mebibytes = max_bytes % (1 << 20) == 0;
  return failure(ErrorCode::too_large, "{} is over the limit of {} {}.", path, max_bytes >> (in_mebibytes ? 20 : 10),
                 in_mebibytes ? "MiB" : "KiB");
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

Result<std::vector<Entry>> list(const std::string& folder, std::size_t max_entries, Links links) {
  auto opened = open_path(folder, O_RDONLY | O_DIRECTORY, links, "list");
  if (!opened) return failure(opened.error());
  const std::unique_ptr<DIR, CloseFolder> stream(fdopendir(opened->get()));
  if (!stream) return system_failure("list", folder);
  opened->release();

  std::vector<Entry> entries;
  const auto next = [&] {
    errno = 0;
    return readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): no other thread has this stream.
  };
  while (const dirent* entry = next()) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (entries.size() == max_entries) {
      return failure(ErrorCode::too_large, "{} has more than {} entries.", folder, max_entries);
    }
    entries.push_back({std::string(name), kind_of(stream.get(), *entry)});
  }
  if (errno != 0) return system_failure("list", folder);
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

}  // namespace subagentd::files
