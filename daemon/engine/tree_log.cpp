#include "engine/tree_log.hpp"

#include "base/ids.hpp"
#include "engine/committer.hpp"
#include "engine/subscription.hpp"

namespace subagentd {

using namespace protocol;

TreeLog::TreeLog(std::string root_id, Committer& committer, std::function<void(const Error&)> on_failure)
    : root_id_(std::move(root_id)), committer_(committer), on_failure_(std::move(on_failure)) {}

void TreeLog::stamp(Event& event) {
  if (!event.is_stored()) return;
  event.seq = ++last_seq_;
  event.time_ms = now_ms();
}

void TreeLog::append(const std::shared_ptr<TreeLog>& self, Event event) {
  if (self->failure_) return;
  auto json = event.seq ? event.to_json() : std::string();
  Record record{std::move(event), std::move(json)};
  if (!record.event.seq && self->queued_ == 0) return self->publish(record);
  // Someone is watching text arrive.
  if (!record.event.seq && !self->live_.empty()) self->committer_.hurry();
  ++self->queued_;
  self->committer_.add(self, std::move(record));
}

Task<Result<void>> TreeLog::stored() {
  const auto wanted = last_seq_;
  if (stored_seq_ < wanted) committer_.hurry();
  while (stored_seq_ < wanted && !failure_) co_await advanced_.wait();
  if (failure_) co_return subagentd::failure(*failure_);
  co_return Result<void>();
}

void TreeLog::publish(const Record& record) {
  track_partial(record.event);
  if (record.event.seq) stored_seq_ = *record.event.seq;
  // A subscription may leave the list while it is being told.
  for (auto next = live_.begin(); next != live_.end();) (*next++)->deliver_live(record);
  if (record.event.seq) advanced_.notify_all();
}

void TreeLog::track_partial(const Event& event) {
  const auto extend = [](std::string& text, const Delta& delta) {
    if (delta.restart) text.clear();
    text += delta.text;
  };
  if (const auto* delta = event.as<MessageDelta>()) {
    extend(partials_[event.session_id].text, *delta);
  } else if (const auto* thought = event.as<ReasoningDelta>()) {
    extend(partials_[event.session_id].reasoning, *thought);
  } else if (event.as<MessageCompleted>() != nullptr || event.as<TurnFinished>() != nullptr) {
    partials_.erase(event.session_id);
  }
}

void TreeLog::fail(const Error& error) {
  if (failure_) return;
  failure_ = error;
  on_failure_(error);
  while (!live_.empty()) live_.front()->drop();
  advanced_.notify_all();
}

}  // namespace subagentd
