#include "store/session_table.hpp"

#include "protocol/text.hpp"

namespace subagentd::session_table {

using namespace protocol;

SessionInfo info_of(const sqlite::Rows& row) {
  const auto text = [&](int column) { return std::string(row.text(column)); };
  return {.session_id = text(0),
          .root_id = text(1),
          .parent_id = row.text(2).empty() ? std::nullopt : std::optional(text(2)),
          .workspace = text(3),
          .agent = text(4),
          .title = text(5),
          .status = value_named<SessionStatus>(row.text(6)).value_or(SessionStatus::idle),
          .created_ms = row.integer(7),
          .updated_ms = row.integer(8)};
}

void apply(sqlite::Database& database, std::string_view root_id, const Event& event) {
  const auto set_status = [&](std::string_view status) {
    database.execute("UPDATE sessions SET status = ?, updated_ms = ? WHERE id = ?", status, event.time_ms,
                     event.session_id);
  };
  if (const auto* started = event.as<SessionStarted>()) {
    database.execute(R"(INSERT INTO sessions VALUES (?1, ?2, ifnull(?3, ''),
                          ifnull(?4, (SELECT workspace FROM sessions WHERE id = ?2)), ?5, ifnull(?6, ''), 'idle', ?7, ?7,
                          NULL))",
                     event.session_id, root_id, started->parent_id, started->workspace, started->agent, started->title,
                     event.time_ms);
  } else if (const auto* updated = event.as<SessionUpdated>()) {
    database.execute("UPDATE sessions SET agent = ifnull(?, agent), title = ifnull(?, title) WHERE id = ?",
                     updated->agent, updated->title, event.session_id);
  } else if (event.as<TurnStarted>() != nullptr) {
    set_status(name_of(SessionStatus::running));
  } else if (const auto* finished = event.as<TurnFinished>()) {
    set_status(name_of(finished->result.status));
  }
}

Result<SessionInfo> find(sqlite::Database& database, std::string_view session_id) {
  auto row = database.query("SELECT * FROM sessions WHERE id = ?", session_id);
  if (row.next()) return info_of(row);
  return failure(ErrorCode::not_found, "There is no session \"{}\". `subagentd sessions` lists them.",
                 text::summary(session_id, 80));
}

std::vector<std::string> running_roots(sqlite::Database& database) {
  std::vector<std::string> roots;
  auto rows = database.query("SELECT DISTINCT root_id FROM sessions WHERE status = 'running'");
  while (rows.next()) roots.emplace_back(rows.text(0));
  return roots;
}

}  // namespace subagentd::session_table
