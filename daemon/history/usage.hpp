#pragma once

#include "protocol/error.hpp"
#include "protocol/messages/usage_methods.hpp"
#include "store/sqlite.hpp"

namespace subagentd::history {

/// From the digest. A run, with all that it spent, belongs to the day on which it began.
Result<protocol::ReportUsage::Reply> sum_usage(sqlite::Database& database, const protocol::UsageQuery& query);

}  // namespace subagentd::history
