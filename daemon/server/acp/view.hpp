#pragma once

#include "server/acp/asks.hpp"
#include "server/peer_subscriber.hpp"

namespace subagentd::acp {

/// One tree, as one ACP client sees it. ACP has no way to resubscribe, so a view that falls behind catches up by
/// itself. Await `finish` before destroying it.
class View final : public PeerSubscriber {
 public:
  enum class History : std::uint8_t { replay, skip };

  View(Engine& engine, Peer& peer, SessionHandle root, Options options, Capabilities capabilities, History history);

  /// Sends the history, if that was asked for, and follows the tree from then on.
  Task<Result<void>> attach();
  /// For after the reply that gives the client the session: its commands, and what waits for the user.
  void greet();
  /// Waits until the client has been sent all that is stored.
  Task<> in_step(std::stop_token stop);
  Task<> finish();

  const SessionHandle& root() const { return root_; }
  const Options& options() const { return options_; }
  Updates& updates() { return updates_; }
  bool is_broken() const { return broken_; }

 private:
  void on_event(const Record& record) override;
  void on_dropped(std::int64_t last_seq) override;
  Task<> rejoin();

  SessionHandle root_;
  Options options_;
  Updates updates_;
  Asks asks_;
  Subscription subscription_;
  NestedStop stop_;
  TaskGroup rejoining_;
  Signal rejoined_;
  bool greeted_ = false;
  bool broken_ = false;
};

}  // namespace subagentd::acp
