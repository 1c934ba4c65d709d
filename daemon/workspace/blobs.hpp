#pragma once

#include <memory>

#include "workspace/listing.hpp"

struct git_odb;
struct git_index;

namespace subagentd {

/// The contents of one snapshot's files, as git blobs, named in hexadecimal. For one thread at a time.
///
/// What a repository already holds is borrowed through hard links, which its gc cannot take away: packs go into the
/// snapshot's folder, and loose objects into a folder that all snapshots share, beside those that we write.
/// A repository on another file system is only referred to.
class Blobs {
 public:
  /// Links the packs of a repository, and of its alternates, into a snapshot. Returns their object folders.
  static Paths borrow_packs(const Repository& repository, const std::string& snapshot_folder);

  static Result<Blobs> open(const std::string& shared_folder, const std::string& snapshot_folder, Paths lenders);

  /// Whether the snapshot has that blob, or could borrow it.
  bool secure(const std::string& blob) const;
  std::optional<std::size_t> size(const std::string& blob) const;
  Result<std::string> read(const std::string& blob) const;
  Result<std::string> write(std::string_view content) const;

  static std::string name_of(std::string_view content);

 private:
  using Database = std::shared_ptr<git_odb>;

  std::string shared_folder_;
  Paths lenders_;
  Database own_;      ///< Writes go here alone: one that finds its object in a borrowed pack would touch that pack.
  Database secured_;  ///< And the snapshot's packs.
  Database all_;      ///< And the lenders as they are now.
};

/// A repository's index, read for the blobs of files that have not changed since git last looked.
/// One that libgit2 cannot read (split, sparse, SHA-256) knows nothing.
class GitIndex {
 public:
  explicit GitIndex(const std::string& path);

  /// Empty if unknown. Git may have converted the content on its way into that blob.
  std::string blob_of(const std::string& path, const FileStatus& status) const;

 private:
  std::int64_t written_ns_;
  std::shared_ptr<git_index> index_;
};

}  // namespace subagentd
