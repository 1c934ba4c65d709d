#pragma once

#include "engine/forest.hpp"
#include "server/peer.hpp"

namespace subagentd {

/// While it lives, sends a client the overview whenever that has changed. It holds no tree and no queue: a slow client
/// misses the states in between.
class OverviewRelay {
 public:
  OverviewRelay(Forest& forest, Peer& peer);
  OverviewRelay(const OverviewRelay&) = delete;
  OverviewRelay& operator=(const OverviewRelay&) = delete;
  ~OverviewRelay() { forest_.commit_listeners().erase(place_); }

 private:
  void send_soon();
  void send();

  Forest& forest_;
  Peer& peer_;
  std::list<loop::Callback>::iterator place_;
  loop::Timer timer_;
  bool is_due_ = false;
  std::string sent_;
};

}  // namespace subagentd
