#pragma once

#include "cli/connection.hpp"

/// From a command's options to the session that they mean.
namespace subagentd::cli {

/// These two give its id.
Result<std::string> create_session(Connection& connection, const RunOptions& options);
Result<std::string> latest_session(Connection& connection);

/// Gives a session that exists the agent, model and mode that the options name.
Result<void> update_session(Connection& connection, const std::string& id, const RunOptions& options);

}  // namespace subagentd::cli
