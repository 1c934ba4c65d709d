#include "store/store.hpp"

#include "platform/files.hpp"
#include "store/schema.hpp"
#include "store/session_table.hpp"

namespace subagentd {
namespace {

constexpr std::size_t page_bytes = 256 << 10;
constexpr std::string_view turn_lock = "turn";

Failure store_failure(std::string_view path, std::string_view cause) {
  return failure(ErrorCode::store_failed, "Cannot use the store {}: {}.", path, cause);
}

}  // namespace

Result<protocol::Event> stored_event(std::string_view json) {
  return JsonDocument::parse(json, JsonDocument::Source::ours).and_then([](const JsonDocument& document) {
    return protocol::Event::from_json(document.root());
  });
}

std::int64_t stored_bytes(sqlite::Database& database) {
  auto row =
      database.query("SELECT files_bytes + page_count * page_size FROM upkeep, pragma_page_count, pragma_page_size");
  row.next();
  return row.integer(0);
}

Result<std::unique_ptr<Store>> Store::open(const std::string& data_folder) {
  auto locks = LockFile::open(files::join(data_folder, "store.lock"));
  if (!locks) return failure(locks.error());
  const auto path = files::join(data_folder, "store.db");
  try {
    return std::make_unique<Store>(path, std::move(*locks));
  } catch (const sqlite::Failure& error) {
    return store_failure(path, error.what());
  }
}

Store::Store(const std::string& path, LockFile locks) : path_(path), locks_(std::move(locks)), database_(path) {
  // SQLite does not wait for a rival while it turns the write-ahead log on.
  if (!locks_.lock("schema", std::chrono::seconds(30))) throw sqlite::Failure("another process is stuck opening it");
  prepare_schema(database_);
  locks_.unlock("schema");
}

std::unique_ptr<const LockFile, Store::EndTurn> Store::wait_for_turn() const {
  if (!locks_.lock(turn_lock, sqlite::busy_patience)) throw sqlite::Failure("another process is stuck using it");
  return std::unique_ptr<const LockFile, EndTurn>(&locks_);
}

void Store::EndTurn::operator()(const LockFile* locks) const { locks->unlock(turn_lock); }

Failure Store::failure_of(std::string_view cause) const { return store_failure(path_, cause); }

Task<Result<void>> Store::append(std::span<const Append> batch) {
  return run([this, batch]() -> Result<void> {
    database_.transaction([&] {
      for (const auto& [root_id, record] : batch) {
        database_.execute("INSERT INTO events VALUES (NULL, ?, ?, ?)", root_id, record->event.seq, record->json);
        session_table::apply(database_, root_id, record->event);
      }
    });
    return {};
  });
}

Task<Result<std::vector<Record>>> Store::read(std::string root_id, std::int64_t after_seq, std::int64_t last_seq) {
  return run([this, root_id = std::move(root_id), after_seq, last_seq]() -> Result<std::vector<Record>> {
    auto rows = database_.query("SELECT body, seq FROM events WHERE root_id = ? AND seq > ? AND seq <= ? ORDER BY seq",
                                root_id, after_seq, last_seq);
    std::vector<Record> page;
    for (std::size_t bytes = 0; bytes < page_bytes && rows.next(); bytes += page.back().json.size()) {
      auto event = stored_event(rows.text(0));
      if (!event) {
        return store_failure(path_, fmt::format("event {} of {} is damaged, or a newer subagentd wrote it ({})",
                                                rows.integer(1), root_id, event.error().message));
      }
      page.push_back({std::move(*event), std::string(rows.text(0))});
    }
    return page;
  });
}

Task<Result<protocol::GetSession::Reply>> Store::find(std::string session_id) {
  return run([this, session_id = std::move(session_id)]() -> Result<protocol::GetSession::Reply> {
    auto info = session_table::find(database_, session_id);
    if (!info) return failure(info.error());
    auto last = database_.query("SELECT max(seq) FROM events WHERE root_id = ?", info->root_id);
    last.next();
    return protocol::GetSession::Reply{*info, last.integer(0)};
  });
}

Task<Result<std::int64_t>> Store::stored_bytes() {
  return run([this]() -> Result<std::int64_t> { return subagentd::stored_bytes(database_); });
}

Task<Result<std::vector<std::string>>> Store::unfinished_trees() {
  return run([this]() -> Result<std::vector<std::string>> { return session_table::running_roots(database_); });
}

}  // namespace subagentd
