#pragma once

#include "server/acp/asks.hpp"
#include "server/acp/child_states.hpp"
#include "server/acp/options.hpp"
#include "server/acp/transcript.hpp"
#include "server/peer_subscriber.hpp"

namespace subagentd::acp {

/// One tree, as one ACP client sees it: each event goes to the parts that draw it. ACP has no way to resubscribe, so a
/// view that falls behind catches up by itself. Await `finish` before destroying it.
class View final : public PeerSubscriber {
 public:
  enum class History : std::uint8_t { none, replay, skip };

  View(Engine& engine, Peer& peer, SessionHandle root, Options options, Capabilities capabilities, History history);

  /// Sends the history, if that was asked for, and follows the tree from then on.
  Task<Result<void>> attach() { return subscription_.catch_up(stop_.token()); }
  /// For after the reply that gives the client the session: its commands, what is under way, and what waits for the
  /// user.
  void greet();
  /// Waits until the client has been sent all that is stored.
  Task<> in_step(std::stop_token stop);
  Task<> finish();

  const SessionHandle& root() const { return root_; }
  const Options& options() const { return options_; }
  Transcript& transcript() { return transcript_; }
  bool is_broken() const { return broken_; }

 private:
  void on_event(const Record& record) override;
  void on_dropped(std::int64_t last_seq) override;
  Task<> rejoin();

  SessionHandle root_;
  Options options_;
  Outlet::Phase history_phase_;
  std::int64_t history_end_seq_;
  Outlet outlet_;
  ChildStates child_states_{outlet_};
  Transcript transcript_{outlet_};
  ToolCalls tool_calls_{outlet_};
  Asks asks_;
  Subscription subscription_;
  NestedStop stop_;
  TaskGroup rejoining_;
  Signal rejoined_;
  bool broken_ = false;
};

}  // namespace subagentd::acp
