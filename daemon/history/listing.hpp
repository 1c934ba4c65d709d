#pragma once

#include "protocol/messages/history_methods.hpp"
#include "store/sqlite.hpp"

namespace subagentd::history {

/// A search needs the digest.
Result<protocol::ListSessions::Reply> list_sessions(sqlite::Database& database, const protocol::ListSessions& query);

}  // namespace subagentd::history
