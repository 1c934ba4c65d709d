#pragma once

#include "engine/scope.hpp"
#include "engine/tree.hpp"
#include "model/directory.hpp"

namespace subagentd {

/// What all the turns of a process share.
struct Services {
  HttpClient& http;
  ModelClient& models;
  ModelDirectory& directory;
  std::string output_folder;  ///< Holds a folder for each tree, of output that was too long to show.
};

/// One prompt to one session, and all that its work needs.
struct Turn {
  Services& services;
  std::shared_ptr<Tree> tree;
  Session& session;
  std::shared_ptr<Scope> scope;
  const Agent& agent;
  std::vector<Model> models;  ///< The first, and those to fail over to.

  void emit(protocol::EventBody body) const { tree->emit(session.id, std::move(body)); }
  std::stop_token stop() const { return session.stop.get_token(); }
  bool is_stopped() const { return session.stop.stop_requested(); }
};

enum class Caller : std::uint8_t { user, parent };

/// Logs the start of a turn, on a session that has none, and gives its id. Then run it.
std::string begin_turn(const Turn& turn, protocol::Prompt prompt, Caller caller);

/// The agent loop. Whatever happens, the turn has ended with a Result when this returns.
Task<> run_turn(Turn turn);

}  // namespace subagentd
