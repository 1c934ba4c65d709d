#pragma once

#include "protocol/messages/event.hpp"
#include "protocol/messages/session_methods.hpp"
#include "store/sqlite.hpp"

/// The table of sessions, which is derived from the log.
namespace subagentd::session_table {

void apply(sqlite::Database& database, std::string_view root_id, const protocol::Event& event);

Result<protocol::SessionInfo> find(sqlite::Database& database, std::string_view session_id);
Result<protocol::ListSessions::Reply> list(sqlite::Database& database, const protocol::ListSessions& query);
std::vector<std::string> running_roots(sqlite::Database& database);

}  // namespace subagentd::session_table
