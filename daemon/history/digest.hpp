#pragma once

#include "protocol/error.hpp"
#include "store/sqlite.hpp"

namespace subagentd::history {

/// Takes the next MiB of the log into the tables for search and usage, and says whether there is
/// more. Any process may do it, for any tree.
Result<bool> digest_some(sqlite::Database& database);

}  // namespace subagentd::history
