#include "server/acp/view.hpp"

namespace subagentd::acp {

using namespace protocol;

View::View(Engine& engine, Peer& peer, SessionHandle root, Options options, Capabilities capabilities, History history)
    : PeerSubscriber(peer),
      root_(std::move(root)),
      options_(std::move(options)),
      updates_(peer, *root_.tree, options_, capabilities),
      asks_(engine, peer, root_.tree, updates_, capabilities),
      subscription_(root_.tree->log(), *this, history == History::replay ? 0 : root_.tree->log()->stored_seq()),
      stop_(peer.channel().closed()) {}

Task<Result<void>> View::attach() {
  updates_.set_replaying(true);
  auto caught_up = co_await subscription_.catch_up(stop_.token());
  updates_.set_replaying(false);
  co_return caught_up;
}

void View::greet() {
  if (stop_.requested()) return;
  greeted_ = true;
  updates_.send_commands();
  asks_.ask_all_waiting();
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
  updates_.translate(event);
  if (!greeted_) return;
  if (const auto* approval = event.as<ApprovalRequested>()) asks_.ask(approval->approval_id);
  if (const auto* question = event.as<QuestionAsked>()) asks_.ask(question->question_id);
  if (const auto* resolved = event.as<ApprovalResolved>()) asks_.withdraw(resolved->approval_id);
  if (const auto* answered = event.as<QuestionAnswered>()) asks_.withdraw(answered->question_id);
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
