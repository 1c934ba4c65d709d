#include "workspace/listing.hpp"

#include <chrono>
#include <filesystem>

#include "base/ids.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_files = 500'000;
constexpr std::size_t max_repositories = 1000;

/// An index is only a file, and may name anything.
bool stays_inside(std::string_view path) {
  if (path.empty()) return false;
  while (!path.empty()) {
    const auto name = text::take_until(path, '/');
    if (name.empty() || name == "." || name == ".." || text::same_ignoring_case(name, ".git")) return false;
  }
  return true;
}

std::string_view without_slash(std::string_view path) {
  return path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0));
}

Result<std::vector<std::string>> list_ignored(const Git& git) {
  auto paths = git.records({"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  if (!paths || paths->empty()) return paths;
  // That also names folders which are not ignored, but so far hold only ignored files.
  std::string input;
  for (const auto& path : *paths) {
    if (stays_inside(path)) input.append("./").append(without_slash(path)).push_back('\0');
  }
  paths = git.records({"check-ignore", "-z", "--stdin", "--no-index"}, input);
  if (!paths) return paths;
  for (auto& path : *paths) path.erase(0, 2);
  return paths;
}

/// Adds the repository at `place`, and returns the folders in it that may be repositories too.
Result<Paths> add_repository(GitListing& listing, const Git& git, const std::string& place) {
  const auto tracked = git.records({"ls-files", "-z", "--stage"});
  const auto untracked = git.records({"ls-files", "-z", "--others", "--exclude-standard"});
  const auto ignored = list_ignored(git);
  for (const auto* paths : {&tracked, &untracked, &ignored}) {
    if (!*paths) return failure(paths->error());
  }
  if (listing.files.size() + tracked->size() + untracked->size() > max_files) {
    return failure(ErrorCode::too_large, "{} has over {} files. Add some to .gitignore.", git.folder(), max_files);
  }
  Paths nested;
  const auto add = [&](std::string_view path, bool is_repository) {
    if (!stays_inside(path)) return;
    listing.files.insert(listing.files.end(), place + std::string(path));
    if (is_repository) nested.insert(place + std::string(path));
  };
  for (std::string_view entry : *tracked) {
    const bool is_submodule = text::take_until(entry, '\t').starts_with("160000");
    add(entry, is_submodule);
  }
  for (const auto& path : *untracked) add(without_slash(path), path.ends_with('/'));
  for (const auto& path : *ignored) listing.ignored.insert(place + path);
  return nested;
}

}  // namespace

Result<GitListing> list_working_tree(const std::string& folder, const Environment& env) {
  GitListing listing;
  WorkingFiles working(folder);
  for (std::vector<std::string> pending{""}; !pending.empty();) {
    const auto place = std::move(pending.back());
    pending.pop_back();
    const Git git(place.empty() ? folder : files::join(folder, place), env);
    auto repository = git.locate();
    if (!repository && place.empty()) return failure(repository.error());
    if (!place.empty() && (!repository || !repository->prefix.empty())) continue;  // Not checked out, or broken.
    if (listing.repositories.size() == max_repositories) {
      return failure(ErrorCode::too_large, "{} holds over {} repositories. Ignore some.", folder, max_repositories);
    }
    listing.repositories.emplace(place, std::move(*repository));
    const auto nested = add_repository(listing, git, place);
    if (!nested) return failure(nested.error());
    for (const auto& path : *nested) {
      if (working.is_folder(path)) pending.push_back(path + '/');
    }
  }
  return listing;
}

FileVersion::Kind FileStatus::kind() const {
  if (S_ISLNK(info.st_mode)) return FileVersion::Kind::link;
  return (info.st_mode & S_IXUSR) != 0 ? FileVersion::Kind::executable : FileVersion::Kind::file;
}

std::uint64_t FileStatus::stamp() const {
  return stable_hash(fmt::format("{} {} {}.{} {}.{}", info.st_ino, info.st_size, info.st_mtim.tv_sec,
                                 info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec)) |
         1U;
}

bool FileStatus::is_fresh() const {
  using std::chrono::milliseconds;
  // The kernel's clock for files ticks at least every 10 ms, but some file systems count in seconds, or in twos.
  const milliseconds tick(info.st_ctim.tv_nsec == 0 ? 2000 : 20);
  const auto changed = std::chrono::seconds(info.st_ctim.tv_sec) + std::chrono::nanoseconds(info.st_ctim.tv_nsec);
  return changed + tick > milliseconds(now_ms());
}

std::optional<FileStatus> WorkingFiles::status(std::string_view path) {
  FileStatus found;
  if (!has_real_parents(path) || lstat(files::join(folder_, path).c_str(), &found.info) != 0) return std::nullopt;
  if (!S_ISREG(found.info.st_mode) && !S_ISLNK(found.info.st_mode)) return std::nullopt;
  return found;
}

Result<std::string> WorkingFiles::read(std::string_view path, const FileStatus& status, std::size_t max_bytes) const {
  const auto full = files::join(folder_, path);
  if (status.kind() != FileVersion::Kind::link) return files::read(full, max_bytes);
  std::error_code error;
  auto target = std::filesystem::read_symlink(full, error).string();
  if (error) return system_failure("read", full, error.value());
  return target;
}

bool WorkingFiles::is_folder(std::string_view path) {
  if (real_folders_.contains(path)) return true;
  struct stat info = {};
  if (!has_real_parents(path) || lstat(files::join(folder_, path).c_str(), &info) != 0 || !S_ISDIR(info.st_mode)) {
    return false;
  }
  real_folders_.emplace(path);
  return true;
}

bool WorkingFiles::has_real_parents(std::string_view path) {
  const auto slash = path.rfind('/');
  return slash == std::string_view::npos || (path.size() < PATH_MAX && is_folder(path.substr(0, slash)));
}

}  // namespace subagentd
