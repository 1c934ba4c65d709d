#include "server/acp/view.hpp"

#include "server/acp/status.hpp"

namespace subagentd::acp {

using namespace protocol;

View::View(Engine& engine, Peer& peer, SessionHandle root, Options options, Capabilities capabilities, History history)
    : PeerSubscriber(peer),
      root_(std::move(root)),
      options_(std::move(options)),
      history_phase_(history == History::replay ? Outlet::Phase::replayed : Outlet::Phase::hidden),
      history_end_seq_(root_.tree->log()->stored_seq()),
      outlet_(peer, *root_.tree, capabilities),
      asks_(engine, peer, root_.tree, outlet_, tool_calls_),
      subscription_(root_.tree->log(), *this, history == History::none ? history_end_seq_ : 0),
      stop_(peer.channel().closed()) {}

void View::greet() {
  if (stop_.requested()) return;
  outlet_.send(*root_.session, "available_commands_update", [&](JsonWriter& out) { options_.write_commands(out); });
  child_states_.send_current();
  tool_calls_.send_current();
  asks_.begin();
}

Task<> View::in_step(std::stop_token stop) {
  while (rejoining_.size() > 0 && !stop.stop_requested()) co_await rejoined_.wait(stop);
}

Task<> View::finish() {
  stop_.request();
  subscription_.leave();
  co_await rejoining_.join();
  co_await asks_.finish();
}

void View::on_event(const Record& record) {
  const auto& event = record.event;
  const auto& session = root_.tree->session(event.session_id);
  if (event.seq && *event.seq <= history_end_seq_) outlet_.set_phase(history_phase_);
  child_states_.follow(session, event);
  transcript_.follow(session, event);
  tool_calls_.follow(session, event);
  follow_status(outlet_, options_, session, event);
  outlet_.set_phase(Outlet::Phase::live);
  asks_.follow(event);
}

void View::on_dropped(std::int64_t /*last_seq*/) { rejoining_.start(rejoin()); }

Task<> View::rejoin() {
  // First let the client take its backlog, or it would be dropped again at once.
  co_await has_room(stop_.token());
  const auto caught_up = co_await subscription_.catch_up(stop_.token());
  broken_ = !caught_up;
  rejoined_.notify_all();
}

}  // namespace subagentd::acp
