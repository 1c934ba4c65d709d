#pragma once

#include <sys/stat.h>

#include <map>
#include <set>

#include "workspace/file_version.hpp"
#include "workspace/git.hpp"

namespace subagentd {

using Paths = std::set<std::string, std::less<>>;

/// The paths that git sees under a folder, relative to it, those of submodules and nested repositories included.
struct GitListing {
  Paths files;    ///< Tracked, even if since deleted, or untracked.
  Paths ignored;  ///< Files and whole folders.
  /// By the folder where each was found: empty for the outermost, else ending in a slash.
  std::map<std::string, Repository> repositories;
};

Result<GitListing> list_working_tree(const std::string& folder, const Environment& env);

/// A file or link as it is on disk.
struct FileStatus {
  struct stat info = {};

  FileVersion::Kind kind() const;
  std::size_t size() const { return static_cast<std::size_t>(info.st_size); }
  /// Changes with every write, except perhaps while the file `is_fresh`. Never 0.
  std::uint64_t stamp() const;
  /// Whether it changed so lately that another write could get the same time.
  bool is_fresh() const;
};

/// Reads the files under a folder, and never through a link.
class WorkingFiles {
 public:
  explicit WorkingFiles(std::string folder) : folder_(std::move(folder)) {}

  /// Absent unless a file or a link is there.
  std::optional<FileStatus> status(std::string_view path);
  Result<std::string> read(std::string_view path, const FileStatus& status, std::size_t max_bytes) const;
  bool is_folder(std::string_view path);

 private:
  bool has_real_parents(std::string_view path);

  std::string folder_;
  Paths real_folders_;
};

}  // namespace subagentd
