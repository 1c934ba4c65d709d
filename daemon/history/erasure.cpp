#include "history/erasure.hpp"

#include <map>
#include <thread>

#include "platform/whole_folders.hpp"
#include "workspace/snapshot.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr int checkpoint_attempts = 500;
constexpr std::chrono::milliseconds checkpoint_pause{10};

void add_snapshots_of(sqlite::Database& database, const std::string& root_id, std::vector<std::string>& ids) {
  auto rows = database.query(R"(SELECT body FROM events WHERE root_id = ?
                                  AND (body GLOB '{"type":"' || ? || '"*' OR body GLOB '{"type":"' || ? || '"*'))",
                             root_id, SnapshotTaken::type, WorktreeOpened::type);
  while (rows.next()) {
    const auto event = stored_event(rows.text(0)).value_or(Event());
    if (const auto* taken = event.as<SnapshotTaken>()) ids.push_back(taken->snapshot);
    if (const auto* opened = event.as<WorktreeOpened>()) ids.push_back(opened->base);
  }
}

}  // namespace

Result<void> erase_files(sqlite::Database& database, const DataFolder& data, std::span<const SessionInfo> roots) {
  std::map<std::string, std::vector<std::string>> snapshots_by_workspace;
  for (const auto& root : roots) {
    add_snapshots_of(database, root.session_id, snapshots_by_workspace[root.workspace]);
    for (const auto& folder : {data.output_of(root.session_id), data.worktrees_of(root.session_id)}) {
      if (auto removed = files::remove_folder(folder); !removed) return removed;
    }
  }
  for (const auto& [workspace, ids] : snapshots_by_workspace) {
    if (ids.empty()) continue;
    const Snapshots snapshots(workspace, data.snapshots_of(workspace), Environment());
    for (const auto& id : ids) {
      if (auto forgotten = snapshots.forget(id); !forgotten) return forgotten;
    }
    if (auto swept = snapshots.sweep(); !swept) return swept;
  }
  return {};
}

Result<void> erase_rows(sqlite::Database& database, const DataFolder& data, const std::string& root_id) {
  database.transaction([&] {
    for (const auto* sql : {"DELETE FROM events WHERE root_id = ?", "DELETE FROM changes WHERE root_id = ?",
                            "DELETE FROM texts WHERE root_id = ?", "DELETE FROM runs WHERE root_id = ?",
                            R"(WITH RECURSIVE tree (id) AS
                                 (SELECT ? UNION ALL SELECT sessions.id FROM sessions, tree WHERE parent_id = tree.id)
                               DELETE FROM sessions WHERE id IN tree)"})
      database.execute(sql, root_id);
    // A worktree's journal goes by its path. "0" is the character after "/".
    database.execute("DELETE FROM changes WHERE root_id BETWEEN ?1 || '/' AND ?1 || '0'", data.worktrees_of(root_id));
    // SQLite gives out the ids of the last rows again.
    database.execute("UPDATE upkeep SET digested_id = min(digested_id, ifnull((SELECT max(id) FROM events), 0))");
  });
  return {};
}

Result<bool> shrink_some(sqlite::Database& database) {
  database.execute_script("PRAGMA incremental_vacuum(1000)");
  return database.query("SELECT 1 FROM pragma_freelist_count, pragma_auto_vacuum WHERE freelist_count AND auto_vacuum")
      .next();
}

Result<void> empty_write_ahead_log(sqlite::Database& database) {
  // A cached page could carry old bytes back into the log.
  database.execute_script("PRAGMA shrink_memory");
  // SQLite waits for readers and writers, but not for another process's checkpoint. Then it counts no frames.
  for (int attempt = 0; attempt < checkpoint_attempts; ++attempt) {
    auto outcome = database.query("PRAGMA wal_checkpoint(TRUNCATE)");
    if (outcome.next() && outcome.integer(0) == 0) return {};
    if (outcome.integer(1) >= 0) break;
    std::this_thread::sleep_for(checkpoint_pause);
  }
  return failure(ErrorCode::conflict,
                 "It is deleted, but another program is reading the store, so its text is still in the store's files. "
                 "That goes with the next deletion, or when the last program closes the store.");
}

}  // namespace subagentd::history
