#include "store/schema.hpp"

#include <fmt/format.h>

#include <array>

namespace subagentd {
namespace {

/// The schema version is how many of these have run. Once one is released it never changes: add another.
/// No index may hold a session's text: erasing_vfs.hpp says why.
constexpr std::array migrations{
    R"(
  -- The log, and the only source of truth. `body` is the event exactly as clients get it.
  CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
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
    updated_ms INTEGER NOT NULL,
    digest_agent TEXT          -- What `agent` was at the point that the digest has reached.
  );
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
  CREATE INDEX changes_by_tree ON changes (root_id);

  -- What the user has trusted, and the approvals that they asked to have remembered, for each workspace.
  CREATE TABLE consents (
    workspace TEXT NOT NULL,
    kind      TEXT NOT NULL,  -- 'grant' or 'approval'.
    text      TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, text)
  );

  -- The digest: derived from the log too, but later, so that no turn waits for it.
  -- What a search looks through: a stretch of one session's text, and the same in lower case, byte for byte.
  CREATE TABLE texts (
    root_id    TEXT NOT NULL,
    session_id TEXT NOT NULL,
    folded     TEXT NOT NULL,
    text       TEXT NOT NULL
  );
  CREATE INDEX texts_by_session ON texts (root_id, session_id);

  -- What one turn spent on one model.
  CREATE TABLE runs (
    root_id         TEXT NOT NULL,
    session_id      TEXT NOT NULL,
    seq             INTEGER NOT NULL,  -- Of the turn's start.
    model           TEXT NOT NULL,
    agent           TEXT NOT NULL,
    callers         TEXT NOT NULL,     -- The agents that delegated it, a line each.
    started_ms      INTEGER NOT NULL,
    status          TEXT,              -- NULL for a model that it failed over to, so that the turn counts once.
    duration_ms     INTEGER NOT NULL DEFAULT 0,
    requests        INTEGER NOT NULL DEFAULT 0,
    unpriced        INTEGER NOT NULL DEFAULT 0,  -- How many of those.
    input_tokens    INTEGER NOT NULL DEFAULT 0,
    output_tokens   INTEGER NOT NULL DEFAULT 0,
    cached_tokens   INTEGER NOT NULL DEFAULT 0,
    cost_usd        REAL NOT NULL DEFAULT 0,
    context_growth  INTEGER NOT NULL DEFAULT 0,  -- In tokens, from each request to the next.
    last_input      INTEGER NOT NULL DEFAULT 0,
    last_output     INTEGER NOT NULL DEFAULT 0,
    UNIQUE (root_id, session_id, seq, model)
  );

  -- One row.
  CREATE TABLE upkeep (
    digested_id INTEGER NOT NULL,  -- The last event that is in the digest.
    files_bytes INTEGER NOT NULL,  -- What snapshots and long outputs took,
    measured_ms INTEGER NOT NULL   -- and when.
  );
  INSERT INTO upkeep VALUES (0, 0, unixepoch() * 1000);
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
  // It takes effect only in an empty file. Without it, deleting would give no space back.
  if (version == 0) database.execute_script("PRAGMA auto_vacuum = INCREMENTAL");
  // With a write-ahead log, NORMAL can lose the last commits to a power cut, but never the database.
  database.execute_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -512; PRAGMA secure_delete = ON");
  if (version == migrations.size()) return;
  database.transaction([&] {
    for (auto next = version; next < migrations.size(); ++next) database.execute_script(migrations.at(next));
    database.execute_script(fmt::format("PRAGMA user_version = {}", migrations.size()).c_str());
  });
}

}  // namespace subagentd
