#pragma once

#include "catalog/catalog.hpp"
#include "config/settings.hpp"
#include "engine/session.hpp"
#include "model/client.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

/// What a prompted turn shares with all that it delegates: the world as it was when the turn began, and the counts
/// that its limits apply to. Settings and agent files are read again for each, so changes need no restart.
struct Scope {
  Environment env;
  Environment command_env;  ///< The same, less the providers' keys.
  Settings settings;
  std::shared_ptr<const Catalog> catalog;
  protocol::OnAsk on_ask = protocol::OnAsk::wait;

  std::int64_t sessions_started = 0;
  std::int64_t tokens_used = 0;

  static Task<Result<std::shared_ptr<Scope>>> load(Environment env, std::string workspace);

  /// The narrowest mode of the session, its ancestors and their agents: it only narrows on the way down.
  protocol::Mode mode_of(const Session& session) const;
  /// The rules of its agent's file, or of its caller's if no agent was named.
  const permission::Rules& tools_of(const Session& session) const;
};

}  // namespace subagentd
