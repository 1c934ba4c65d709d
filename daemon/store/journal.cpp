#include "store/journal.hpp"

namespace subagentd {
namespace {

std::int64_t kind_of(const std::optional<FileVersion>& version) {
  return version ? static_cast<std::int64_t>(version->kind) : 0;
}

std::optional<sqlite::Bytes> content_of(const std::optional<FileVersion>& version) {
  return version ? std::optional(sqlite::Bytes{version->content}) : std::nullopt;
}

std::optional<FileVersion> version_at(const sqlite::Rows& row, int column) {
  if (row.is_null(column)) return std::nullopt;
  return FileVersion{std::string(row.text(column)), static_cast<FileVersion::Kind>(row.integer(column + 1))};
}

}  // namespace

Task<Result<void>> Journal::record(const std::string& call_id, const Entry& entry, const Versions& versions) const {
  return store_.run([&, &database = store_.database_, root_id = root_id_]() -> Result<void> {
    database.execute("INSERT OR REPLACE INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", root_id,
                     entry.session_id, call_id, entry.seq, entry.undo, entry.path, kind_of(versions.before),
                     kind_of(versions.after), content_of(versions.before), content_of(versions.after));
    return {};
  });
}

Task<Result<void>> Journal::forget(std::string call_id) const {
  return store_.run([&database = store_.database_, call_id = std::move(call_id)]() -> Result<void> {
    database.execute("DELETE FROM changes WHERE call_id = ?", call_id);
    return {};
  });
}

Task<Result<void>> Journal::clear() const {
  return store_.run([&database = store_.database_, root_id = root_id_]() -> Result<void> {
    database.execute("DELETE FROM changes WHERE root_id = ?", root_id);
    return {};
  });
}

Task<Result<std::vector<Journal::Entry>>> Journal::entries() const {
  return store_.run([&database = store_.database_, root_id = root_id_]() -> Result<std::vector<Entry>> {
    std::vector<Entry> entries;
    auto rows = database.query(
        "SELECT id, session_id, seq, undo, path FROM changes WHERE root_id = ? ORDER BY path, id", root_id);
    while (rows.next()) {
      entries.push_back(
          {rows.integer(0), std::string(rows.text(1)), rows.integer(2), rows.integer(3), std::string(rows.text(4))});
    }
    return entries;
  });
}

Task<Result<Journal::Versions>> Journal::versions_of(std::int64_t id) const {
  return store_.run([&database = store_.database_, id]() -> Result<Versions> {
    auto row = database.query("SELECT before, before_kind, after, after_kind FROM changes WHERE id = ?", id);
    if (!row.next()) return failure(ErrorCode::conflict, "The journal changed meanwhile. Try again.");
    return Versions{version_at(row, 0), version_at(row, 2)};
  });
}

Task<Result<void>> Journal::mark(std::vector<std::int64_t> ids, std::int64_t undo) const {
  return store_.run([&database = store_.database_, ids = std::move(ids), undo]() -> Result<void> {
    database.transaction([&] {
      for (const auto id : ids) database.execute("UPDATE changes SET undo = ? WHERE id = ?", undo, id);
    });
    return {};
  });
}

}  // namespace subagentd
