#pragma once

#include "workspace/listing.hpp"

namespace subagentd {

/// What one snapshot holds.
struct Manifest {
  struct File {
    FileVersion::Kind kind = FileVersion::Kind::file;
    std::uint64_t stamp = 0;  ///< 0 if only the content can tell whether it has changed.
    std::string blob;         ///< Empty if it was too large to keep, or unreadable.
  };

  std::map<std::string, File, std::less<>> files;
  Paths ignored;
  Paths repositories;  ///< The keys of GitListing::repositories.
  Paths lenders;       ///< The object folders from which blobs were borrowed.

  /// Whether `path` was ignored, or lies in a folder that was.
  bool ignores(std::string_view path) const;

  static Result<Manifest> load(const std::string& snapshot_folder);
  Result<void> save(const std::string& snapshot_folder) const;
};

}  // namespace subagentd
