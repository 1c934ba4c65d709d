#pragma once

#include "store/sqlite.hpp"

namespace subagentd {

/// Brings a new or older database to this version's schema. Throws for one that a newer version wrote.
void prepare_schema(sqlite::Database& database);

}  // namespace subagentd
