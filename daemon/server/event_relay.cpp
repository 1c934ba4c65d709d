#include "server/event_relay.hpp"

#include "protocol/json/codec.hpp"

namespace subagentd {

EventRelay::EventRelay(Peer& peer, const std::shared_ptr<TreeLog>& log, std::int64_t after_seq)
    : PeerSubscriber(peer),
      root_id_(log->root_id()),
      subscription_(log, *this, after_seq),
      stop_(peer.channel().closed()) {}

Task<> EventRelay::start(std::shared_ptr<EventRelay> self) {
  const auto caught_up = co_await self->subscription_.catch_up(self->stop_.token());
  if (!caught_up && !self->stop_.requested()) self->on_dropped(self->subscription_.last_seq());
}

void EventRelay::end() {
  stop_.request();
  subscription_.leave();
}

void EventRelay::on_event(const Record& record) {
  if (record.json.empty()) return peer().notify(protocol::Event::method, record.event.to_json());
  peer().notify(protocol::Event::method, record.json);
}

void EventRelay::on_dropped(std::int64_t last_seq) {
  peer().notify(protocol::Lagged::method, encode(protocol::Lagged{root_id_, last_seq}).text);
}

}  // namespace subagentd
