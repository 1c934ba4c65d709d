#pragma once

#include "cli/connection.hpp"

/// From a command's options to the session that they mean.
namespace subagentd::cli {

/// These two give its id.
Result<std::string> create_session(Connection& connection, const RunOptions& options);
Result<std::string> latest_session(Connection& connection);

/// Gives a session that exists the agent, model and mode that the options name.
Result<void> update_session(Connection& connection, const std::string& id, const RunOptions& options);

/// Calls `act(connection, id)` for the session that was named, or else the workspace's latest.
Outcome with_session(Host& host, const CommonOptions& common, const ChangeOptions& options, const auto& act) {
  return Connection::open(host, common).and_then([&](const auto& connection) -> Outcome {
    const auto id = options.session ? *options.session : latest_session(*connection);
    if (!id) return failure(id.error());
    return act(*connection, *id);
  });
}

}  // namespace subagentd::cli
