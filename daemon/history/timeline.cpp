#include "history/timeline.hpp"

#include <algorithm>

#include "protocol/overloaded.hpp"

namespace subagentd::history {

using namespace protocol;

void Timeline::Lane::apply(const Event& event) {
  std::visit(
      Overloaded{
          [&](const TurnStarted&) { turn_started_ms = event.time_ms; },
          [&](const TurnFinished& finished) { end_turn(turn_started_ms.value_or(0) + finished.result.duration_ms); },
          [&](const RequestWaiting& waiting) { queued = waiting.state != RequestState::sending; },
          [&](const MessageCompleted& message) {
            queued = false;
            has_replied = message.role == Role::assistant && !message.tool_calls;
          },
          [&](const ToolStarted& call) {
            (call.kind == ToolKind::delegate ? delegations : calls).insert(call.tool_call_id);
          },
          [&](const ToolFinished& call) {
            calls.erase(call.tool_call_id);
            delegations.erase(call.tool_call_id);
          },
          [&](const ApprovalRequested&) { ++asks; }, [&](const ApprovalResolved&) { --asks; },
          [&](const QuestionAsked&) { ++asks; }, [&](const QuestionAnswered&) { --asks; }, [](const auto&) {}},
      event.body);
}

Activity Timeline::Lane::activity() const {
  if (asks > 0) return Activity::user;
  if (!calls.empty()) return Activity::tools;
  if (!delegations.empty() || has_replied) return Activity::subagents;
  return queued ? Activity::queued : Activity::model;
}

// After a crash the turn's last events are logged at the next start, which may be days after its end.
void Timeline::Lane::end_turn(std::int64_t end_ms) {
  while (!spans.empty() && spans.back().from_ms > end_ms) spans.pop_back();
  if (!spans.empty()) spans.back().to_ms = std::min(spans.back().to_ms, end_ms);
  *this = {.spans = std::move(spans)};
}

void Timeline::follow(const Event& event) {
  auto& lane = lanes_[event.session_id];
  // The clock may have been set back.
  const auto time_ms = std::max(event.time_ms.value_or(0), lane.spans.empty() ? 0 : lane.spans.back().to_ms);
  const bool was_running = lane.turn_started_ms.has_value();
  if (was_running) lane.spans.back().to_ms = time_ms;
  lane.apply(event);
  if (lane.turn_started_ms && (!was_running || lane.spans.back().activity != lane.activity()))
    lane.spans.push_back({lane.activity(), time_ms, time_ms});
}

void Timeline::finish(std::int64_t now_ms) {
  std::vector<Span*> spans;
  for (auto& [id, lane] : lanes_) {
    if (lane.turn_started_ms) lane.spans.back().to_ms = std::max(lane.spans.back().to_ms, now_ms);
    for (auto& span : lane.spans) spans.push_back(&span);
  }
  std::ranges::sort(spans, {}, &Span::from_ms);
  std::int64_t reached_ms = 0;
  std::int64_t idle_ms = 0;
  for (auto* span : spans) {
    idle_ms += std::max<std::int64_t>(span->from_ms - reached_ms, 0);
    reached_ms = std::max(reached_ms, span->to_ms);
    span->from_ms -= idle_ms;
    span->to_ms -= idle_ms;
  }
  length_ms_ = reached_ms - idle_ms;
}

}  // namespace subagentd::history
