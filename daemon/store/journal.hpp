#pragma once

#include "store/store.hpp"
#include "workspace/snapshot.hpp"

namespace subagentd {

/// The changes that one tree's sessions made to files, with the whole content before and after each.
class Journal {
 public:
  struct Entry {
    std::int64_t id = 0;
    std::string session_id;
    std::int64_t seq = 0;
    std::int64_t undo = 0;  ///< Which undo took it back; 0 while it stands.
    std::string path;       ///< Absolute.
  };

  struct Versions {
    std::optional<FileVersion> before;
    std::optional<FileVersion> after;
  };

  Journal(Store& store, std::string root_id) : store_(store), root_id_(std::move(root_id)) {}

  /// Replaces what the same call recorded before. The arguments must live until it is done.
  Task<Result<void>> record(const std::string& call_id, const Entry& entry, const Versions& versions) const;
  /// For a change that was recorded and then not made.
  Task<Result<void>> forget(std::string call_id) const;

  Task<Result<void>> clear() const;

  /// By path, and for each path the oldest first.
  Task<Result<std::vector<Entry>>> entries() const;
  Task<Result<Versions>> versions_of(std::int64_t id) const;
  Task<Result<void>> mark(std::vector<std::int64_t> ids, std::int64_t undo) const;

 private:
  Store& store_;
  std::string root_id_;
};

}  // namespace subagentd
