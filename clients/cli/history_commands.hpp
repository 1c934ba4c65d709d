#pragma once

#include "cli/commands.hpp"
#include "protocol/messages/history_methods.hpp"
#include "protocol/messages/usage_methods.hpp"

/// The commands about stored sessions.
namespace subagentd::cli {

struct SessionsOptions {
  protocol::ListSessions query{.limit = 20};
  bool all_workspaces = false;
  bool subagents = false;
};

struct DeleteOptions {
  std::vector<std::string> sessions;
  bool discard_unmerged = false;
};

struct PruneOptions {
  std::int64_t days = 0;
  bool all_workspaces = false;
  bool yes = false;
};

struct UsageOptions {
  protocol::UsageQuery query;
  bool here = false;
};

enum class Subagents : std::uint8_t { left_out, included };

Outcome list_sessions(Host& host, const CommonOptions& common, const SessionsOptions& options);
Outcome export_session(Host& host, const CommonOptions& common, const ChangeOptions& options, Subagents subagents);
Outcome delete_sessions(Host& host, const CommonOptions& common, const DeleteOptions& options);
Outcome prune_sessions(Host& host, const CommonOptions& common, const PruneOptions& options);

Outcome show_usage(Host& host, const CommonOptions& common, const UsageOptions& options);
Outcome show_report(Host& host, const CommonOptions& common, const UsageOptions& options);

}  // namespace subagentd::cli
