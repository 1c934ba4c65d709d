#include "server/overview_relay.hpp"

#include "engine/overview.hpp"
#include "protocol/json/codec.hpp"

namespace subagentd {
namespace {

constexpr std::chrono::milliseconds gathering_time{100};
constexpr std::size_t max_backlog = 1 << 20;

}  // namespace

OverviewRelay::OverviewRelay(Forest& forest, Peer& peer)
    : forest_(forest),
      peer_(peer),
      place_(forest.commit_listeners().emplace(forest.commit_listeners().end(), [this] { send_soon(); })) {
  send_soon();
}

void OverviewRelay::send_soon() {
  if (!std::exchange(is_due_, true)) timer_.start(gathering_time, [this] { send(); });
}

void OverviewRelay::send() {
  is_due_ = false;
  if (peer_.channel().backlog() > max_backlog) return send_soon();
  auto overview = encode(overview_of(forest_.open_trees())).text;
  if (overview != sent_) peer_.notify(protocol::Overview::method, overview);
  sent_ = std::move(overview);
}

}  // namespace subagentd
