#include "history/session_log.hpp"

#include <unordered_set>

namespace subagentd::history {

Result<void> read_log(sqlite::Database& database, const protocol::SessionInfo& session, Depth depth,
                      const EventReader& reader) {
  std::unordered_set wanted{session.session_id};
  auto rows = database.query("SELECT body, seq FROM events WHERE root_id = ? ORDER BY seq", session.root_id);
  while (rows.next()) {
    const auto event = stored_event(rows.text(0));
    if (!event) {
      return failure(ErrorCode::store_failed, "Event {} of {} cannot be read. {}", rows.integer(1), session.root_id,
                     event.error().message);
    }
    const auto* started = event->as<protocol::SessionStarted>();
    if (started != nullptr && depth == Depth::with_subagents && wanted.contains(started->parent_id.value_or("")))
      wanted.insert(event->session_id);
    if (!wanted.contains(event->session_id)) continue;
    if (auto read = reader(*event, rows.text(0)); !read) return read;
  }
  return {};
}

}  // namespace subagentd::history
