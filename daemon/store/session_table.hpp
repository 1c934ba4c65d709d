#pragma once

#include "protocol/messages/event.hpp"
#include "protocol/messages/session_methods.hpp"
#include "store/sqlite.hpp"

/// The table of sessions, which is derived from the log.
namespace subagentd::session_table {

void apply(sqlite::Database& database, std::string_view root_id, const protocol::Event& event);

/// From `SELECT *`.
protocol::SessionInfo info_of(const sqlite::Rows& row);
Result<protocol::SessionInfo> find(sqlite::Database& database, std::string_view session_id);
std::vector<std::string> running_roots(sqlite::Database& database);

}  // namespace subagentd::session_table
