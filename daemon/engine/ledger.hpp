#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "store/journal.hpp"
#include "workspace/snapshot.hpp"

namespace subagentd {

/// All that is known of the files that one session and its descendants may have changed, apart from everyone else's.
class Ledger {
 public:
  using Entries = std::vector<Journal::Entry>;
  using Version = std::optional<FileVersion>;
  enum class Direction : std::uint8_t { back, forward };

  struct File {
    Entries entries;  ///< The subtree's, oldest first.
    std::optional<FileDifference> since_snapshot;

    bool is_too_large() const { return since_snapshot && since_snapshot->too_large; }
    /// Those that this undo took back; for 0, those that stand.
    Entries with_undo(std::int64_t undo) const;
  };

  Ledger(Services& services, SessionHandle handle)
      : services_(services), handle_(std::move(handle)), journal_(services.store, handle_.tree->id()) {}

  /// What file tools changed.
  Task<Result<void>> load_journal();
  /// Also what commands changed, if this is a root: they cannot be told apart.
  Task<Result<void>> load_all(const Environment& env);

  /// The file without the subtree's changes, and with them.
  Task<Result<Journal::Versions>> span_of(const std::string& path, const File& file) const;
  /// Takes the entries' changes out of a version, or puts them in again.
  Task<Result<Version>> replay(Entries entries, Version version, Direction direction) const;
  Task<Result<Version>> read(const std::string& path) const;

  Place place_of(const std::string& path) const { return {path, std::string(handle_.tree->workspace().show(path))}; }
  Failure no_change_to(const std::string& path) const;

  const std::map<std::string, File>& files() const { return files_; }
  const Journal& journal() const { return journal_; }
  std::int64_t last_undo() const { return last_undo_; }
  bool has_snapshot() const { return has_snapshot_; }

 private:
  Task<Result<Journal::Versions>> span_since_start(const std::string& path, const File& file) const;

  Services& services_;
  SessionHandle handle_;
  Journal journal_;
  std::map<std::string, File> files_;
  std::int64_t last_undo_ = 0;
  bool has_snapshot_ = false;
};

}  // namespace subagentd
