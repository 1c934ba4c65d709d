#pragma once

#include "protocol/error.hpp"
#include "protocol/messages/usage_methods.hpp"
#include "store/sqlite.hpp"

namespace subagentd::history {

/// A whole HTML document. It needs the digest.
Result<std::string> render_report(sqlite::Database& database, const protocol::UsageQuery& query);

}  // namespace subagentd::history
