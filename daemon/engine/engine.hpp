#pragma once

#include "engine/forest.hpp"
#include "engine/turn.hpp"
#include "engine/workspaces.hpp"
#include "protocol/messages/change_methods.hpp"
#include "protocol/messages/inbox_methods.hpp"

namespace subagentd {

/// All that can be asked of the daemon, whichever protocol asks it. Use it on the loop, and await `shut_down` before
/// destroying it. Nothing is acknowledged before it is stored. `env` is always that of the client that is asking.
class Engine {
 public:
  Engine(Store& store, const std::string& data_folder) : services_(store, data_folder), forest_(store) {}

  /// Begins, in the background, to mend what a crash left.
  void start();
  /// Interrupts every turn, and waits until that is stored.
  Task<> shut_down();

  Task<Result<SessionHandle>> create(protocol::CreateSession options, Environment env);
  Task<Result<SessionHandle>> open(std::string session_id) { return forest_.open(std::move(session_id)); }

  /// Gives the id of the turn that it began or steered.
  Task<Result<std::string>> prompt(SessionHandle handle, protocol::PromptSession request, Environment env);
  /// `stop` ends the wait, not the turn.
  static Task<Result<protocol::TurnResult>> wait(SessionHandle handle, std::optional<std::string> turn_id,
                                                 std::stop_token stop);
  static Task<Result<void>> cancel(SessionHandle handle);
  Task<Result<void>> update(SessionHandle handle, protocol::UpdateSession changes, Environment env);

  Task<Result<protocol::DiffSession::Reply>> diff(SessionHandle handle, protocol::DiffSession request, Environment env);
  Task<Result<protocol::UndoSession::Reply>> undo(SessionHandle handle, protocol::UndoSession request, Environment env);
  Task<Result<protocol::Comparison>> compare(SessionHandle handle, std::string path, Environment env);

  Result<protocol::Comparison> preview(std::string_view approval_id) const;
  Task<Result<void>> respond(protocol::RespondToApproval response);
  Task<Result<void>> respond(protocol::RespondToQuestion response);
  /// In one tree, or in all if it is null.
  protocol::ListPending::Reply pending(const Tree* tree) const;

  Task<Result<protocol::GetSession::Reply>> get(std::string session_id);

  Forest& forest() { return forest_; }
  Workspaces& workspaces() { return workspaces_; }
  Services& services() { return services_; }

  std::size_t running_turns() const;
  std::size_t running_jobs() const;

 private:
  Task<Result<std::string>> begin_or_steer(SessionHandle handle, protocol::PromptSession request, Environment env);

  Services services_;
  Workspaces workspaces_{services_};
  Forest forest_;
  TaskGroup background_;
  std::optional<Error> closed_;
};

}  // namespace subagentd
