#pragma once

#include "engine/services.hpp"

/// Every place where a tree leaves bytes, in the order in which they are cleared. All of these block.
namespace subagentd::history {

/// Long outputs, worktrees, snapshots, and the copies of files that only those snapshots held.
Result<void> erase_files(sqlite::Database& database, const DataFolder& data,
                         std::span<const protocol::SessionInfo> roots);

/// The log, the journal and all that is derived from them.
Result<void> erase_rows(sqlite::Database& database, const DataFolder& data, const std::string& root_id);

/// Gives some free pages back to the file system, and says whether there are more.
Result<bool> shrink_some(sqlite::Database& database);

/// Until this is done, the log and the file both hold pages as they were before.
Result<void> empty_write_ahead_log(sqlite::Database& database);

}  // namespace subagentd::history
