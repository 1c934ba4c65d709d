#include "store/schema.hpp"

#include <fmt/format.h>

#include <array>

namespace subagentd {
namespace {

/// The schema version is how many of these have run. Once one is released it never changes: add another.
constexpr std::array migrations{
    R"(
  -- The log, and the only source of truth. `body` is the event exactly as clients get it.
  CREATE TABLE events (
    root_id TEXT NOT NULL,
    seq     INTEGER NOT NULL,
    body    TEXT NOT NULL,
    UNIQUE (root_id, seq)
  );

  -- Derived from the log, in the same transaction, for finding and listing.
  CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    root_id    TEXT NOT NULL,
    parent_id  TEXT NOT NULL,  -- Empty for a root.
    workspace  TEXT NOT NULL,
    agent      TEXT NOT NULL,
    title      TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_ms INTEGER NOT NULL,
    updated_ms INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX sessions_by_use ON sessions (parent_id, updated_ms, id);
  CREATE INDEX sessions_running ON sessions (root_id) WHERE status = 'running';

  -- What file tools changed, written before each change is made. NULL content means that there is no file.
  CREATE TABLE changes (
    id          INTEGER PRIMARY KEY,
    root_id     TEXT NOT NULL,
    session_id  TEXT NOT NULL,
    call_id     TEXT NOT NULL UNIQUE,
    seq         INTEGER NOT NULL,            -- Where the tree's log stood.
    undo        INTEGER NOT NULL DEFAULT 0,  -- Which undo took it back, if one has.
    path        TEXT NOT NULL,               -- Absolute.
    before_kind INTEGER NOT NULL,            -- 0: a file; 1: an executable one; 2: a link.
    after_kind  INTEGER NOT NULL,
    before      BLOB,
    after       BLOB
  );
  CREATE INDEX changes_by_tree ON changes (root_id, path);

  -- What the user has trusted, and the approvals that they asked to have remembered, for each workspace.
  CREATE TABLE consents (
    workspace TEXT NOT NULL,
    kind      TEXT NOT NULL,  -- 'grant' or 'approval'.
    text      TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, text)
  );
)",
};

std::size_t version_of(sqlite::Database& database) {
  auto row = database.query("PRAGMA user_version");
  row.next();
  return static_cast<std::size_t>(row.integer(0));
}

}  // namespace

void prepare_schema(sqlite::Database& database) {
  const auto version = version_of(database);
  if (version > migrations.size()) {
    throw sqlite::Failure(fmt::format("a newer subagentd wrote it (schema {}; this one knows {}), so upgrade", version,
                                      migrations.size()));
  }
  // With a write-ahead log, NORMAL can lose the last commits to a power cut, but never the database.
  database.execute_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512");
  if (version == migrations.size()) return;
  database.transaction([&] {
    for (auto next = version; next < migrations.size(); ++next) database.execute_script(migrations.at(next));
    database.execute_script(fmt::format("PRAGMA user_version = {}", migrations.size()).c_str());
  });
}

}  // namespace subagentd
