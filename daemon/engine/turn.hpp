#pragma once

#include "base/json_schema.hpp"
#include "engine/allowance.hpp"
#include "engine/scope.hpp"
#include "engine/services.hpp"
#include "engine/toolbox.hpp"
#include "engine/tree.hpp"

namespace subagentd {

/// A job that the user gave an agent with @, to be run with no routing request.
struct Errand {
  const Agent* agent = nullptr;
  protocol::Prompt prompt;
};

/// One prompt to one session, and all that its work needs.
struct Turn {
  Services& services;
  std::shared_ptr<Tree> tree;
  Session& session;
  std::shared_ptr<Scope> scope;
  const Agent& agent;
  std::vector<Model> models;  ///< The first, and those to fail over to.
  std::shared_ptr<Allowance> allowance;
  std::optional<JsonSchema> output_schema;
  std::vector<Errand> errands;
  /// The subagents whose calls have returned while they go on.
  std::unique_ptr<TaskGroup> background = std::make_unique<TaskGroup>();
  std::unique_ptr<Toolbox> toolbox = std::make_unique<Toolbox>();

  void emit(protocol::EventBody body) const { tree->emit(session.id, std::move(body)); }
  void warn(std::string text) const { emit(protocol::Notice{protocol::Severity::warning, std::move(text)}); }
  std::stop_token stop() const { return session.stop.get_token(); }
  bool is_stopped() const { return session.stop.stop_requested(); }
};

/// Logs the start of a turn, on a session that has none, and gives its id. `started` need only say who calls.
std::string begin_turn(const Turn& turn, protocol::Prompt prompt, protocol::TurnStarted started);

/// Whatever happens, the turn has ended with a Result when this returns.
Task<> run_turn(Turn turn);

}  // namespace subagentd
