#pragma once

#include "cli/connection.hpp"
#include "protocol/messages/change_methods.hpp"

namespace subagentd::cli {

/// Calls `take` with each page of a session's diff, until that fails.
Result<void> for_each_diff_page(Connection& connection, protocol::DiffSession request,
                                const std::function<Result<void>(const protocol::DiffSession::Reply&)>& take);

/// The files that differ since the session's first command, and that no file tool changed. None if that is not known.
std::vector<std::string> changed_otherwise(Connection& connection, const std::string& session_id);

}  // namespace subagentd::cli
