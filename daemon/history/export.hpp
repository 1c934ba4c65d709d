#pragma once

#include "protocol/messages/history_methods.hpp"
#include "store/sqlite.hpp"

namespace subagentd::history {

Result<std::string> export_session(sqlite::Database& database, const protocol::ExportSession& request);

}  // namespace subagentd::history
