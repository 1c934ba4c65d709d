#pragma once

#include "engine/subscription.hpp"
#include "server/peer.hpp"

namespace subagentd {

/// A subscriber whose output goes to a client, and is paced by that client's backlog.
class PeerSubscriber : public Subscriber {
 public:
  static constexpr std::size_t max_backlog = 4 << 20;

  explicit PeerSubscriber(Peer& peer) : peer_(peer) {}

  bool is_too_far_behind() const override { return peer_.channel().backlog() > max_backlog; }
  Task<> has_room(std::stop_token stop) override {
    return peer_.channel().until_backlog_is(max_backlog / 16, std::move(stop));
  }

 protected:
  ~PeerSubscriber() = default;
  Peer& peer() const { return peer_; }

 private:
  Peer& peer_;
};

}  // namespace subagentd
