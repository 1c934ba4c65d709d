#pragma once

#include "server/peer_subscriber.hpp"

namespace subagentd {

/// Passes one tree's events to a native client as they are.
class EventRelay final : public PeerSubscriber {
 public:
  EventRelay(Peer& peer, const std::shared_ptr<TreeLog>& log, std::int64_t after_seq);

  /// Replays what is stored. Live events follow until `end`.
  static Task<> start(std::shared_ptr<EventRelay> self);
  void end();

 private:
  void on_event(const Record& record) override;
  void on_dropped(std::int64_t last_seq) override;

  std::string root_id_;
  Subscription subscription_;
  NestedStop stop_;
};

}  // namespace subagentd
