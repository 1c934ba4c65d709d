#pragma once

#include "server/acp/outlet.hpp"

namespace subagentd::acp {

/// Tells a client with `subagents` whether each child is running, waiting for the user or idle.
class ChildStates {
 public:
  explicit ChildStates(Outlet& outlet) : outlet_(outlet) {}

  void follow(const Session& session, const protocol::Event& event);
  /// A client believes no state or capability that it was sent before the reply to session/load.
  void send_current();

 private:
  struct State {
    std::size_t open_asks = 0;
    std::optional<std::string_view> stop_reason;  ///< Set while it is idle.
    std::optional<Error> error;
  };

  void send(const Session& child, const State& state);

  Outlet& outlet_;
  std::map<const Session*, State> states_;
};

}  // namespace subagentd::acp
