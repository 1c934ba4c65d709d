#include "engine/subscription.hpp"

#include "engine/committer.hpp"

namespace subagentd {

Subscription::Subscription(std::shared_ptr<TreeLog> log, Subscriber& subscriber, std::int64_t after_seq)
    : log_(std::move(log)), subscriber_(subscriber), last_seq_(after_seq) {}

Task<Result<void>> Subscription::catch_up(std::stop_token stop) {
  while (last_seq_ < log_->stored_seq()) {
    co_await subscriber_.has_room(stop);
    const auto page = co_await log_->committer_.store().read(log_->root_id(), last_seq_, log_->stored_seq());
    if (stop.stop_requested()) break;
    if (!page) co_return failure(page.error());
    if (page->empty()) co_return failure(ErrorCode::store_failed, "The store has lost events of {}.", log_->root_id());
    for (const auto& record : *page) deliver(record);
  }
  if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  if (const auto& error = log_->failure()) co_return failure(*error);
  // Nothing is awaited from the last comparison to here, so no event falls between the replay and the live ones.
  deliver_partials();
  place_ = log_->live_.insert(log_->live_.end(), this);
  co_return Result<void>();
}

void Subscription::leave() {
  if (place_) log_->live_.erase(*place_);
  place_.reset();
}

void Subscription::deliver(const Record& record) {
  last_seq_ = record.event.seq.value_or(last_seq_);
  subscriber_.on_event(record);
}

void Subscription::deliver_live(const Record& record) {
  if (subscriber_.is_too_far_behind()) return drop();
  deliver(record);
}

void Subscription::deliver_partials() {
  for (const auto& [session_id, partial] : log_->partials_) {
    if (!partial.reasoning.empty()) deliver({{session_id, protocol::ReasoningDelta{{partial.reasoning, true}}}});
    if (!partial.text.empty()) deliver({{session_id, protocol::MessageDelta{{partial.text, true}}}});
  }
}

void Subscription::drop() {
  leave();
  subscriber_.on_dropped(last_seq_);
}

}  // namespace subagentd
