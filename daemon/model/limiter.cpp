#include "model/limiter.hpp"

#include <algorithm>

namespace subagentd {
namespace {

using namespace std::chrono_literals;
using loop::Clock;
using std::chrono::milliseconds;

// With no word from the provider, the pauses double and add up to just over a minute, the span of most limits.
constexpr milliseconds first_pause = 250ms;
constexpr int max_doublings = 6;
constexpr int max_fruitless_rounds = 10;
constexpr milliseconds longest_fruitless_wait = 3min;

/// Trying a greater width may cost another pause, so the present one is first kept for this many times as long.
constexpr int calm_per_pause = 5;
constexpr milliseconds longest_calm = 1min;
/// A width that was learnt so long ago says nothing of today's limit.
constexpr milliseconds memory = 5min;

}  // namespace

void Limiter::set_ceiling(std::size_t ceiling) {
  ceiling_ = ceiling;
  admit();
}

Task<Result<Limiter::Slot>> Limiter::enter(std::string tree, const OnWait& on_wait, std::stop_token stop) {
  if (in_flight_ == 0 && Clock::now() > paused_until_ + memory) {
    width_ = unlimited;
    fruitless_rounds_ = failed_widenings_ = 0;
  }
  Waiter waiter;
  auto& queue = queues_[tree];
  const auto place = queue.insert(queue.end(), &waiter);
  admit();
  while (!waiter.outcome && !stop.stop_requested()) {
    on_wait(width_ < ceiling_ || paused_ ? protocol::RequestState::throttled : protocol::RequestState::queued);
    if (!waiter.outcome) co_await waiter.signal.wait(stop);
  }
  if (!waiter.outcome) {
    queue.erase(place);
    if (queue.empty()) queues_.erase(tree);
  }
  if (!waiter.outcome || stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  co_return std::move(*waiter.outcome);
}

void Limiter::admit() {
  while (has_room() && !queues_.empty()) {
    auto next = queues_.begin();
    if (!next->first.empty()) {
      if (const auto later = queues_.upper_bound(last_served_); later != queues_.end()) next = later;
      last_served_ = next->first;
    }
    auto* waiter = next->second.front();
    next->second.pop_front();
    if (next->second.empty()) queues_.erase(next);
    ++in_flight_;
    waiter->outcome.emplace(Slot(*this, round_));
    waiter->signal.notify_all();
  }
}

void Limiter::leave() {
  --in_flight_;
  admit();
}

/// By one for each success, which doubles the width in the time that a request takes.
void Limiter::widen() {
  fruitless_rounds_ = 0;
  // If the provider took none, its limit was not on the number in flight, and no width is worth keeping to.
  const bool is_calm = taken_last_round_ == 0 || Clock::now() >= widen_from_;
  if (paused_ || !is_calm || width_ >= ceiling_) return;
  ++width_;
  has_widened_ = true;
}

bool Limiter::narrow(std::uint64_t round, std::optional<milliseconds> retry_after, const Error& error) {
  const auto now = Clock::now();
  const bool ends_round = round == round_;
  if (ends_round) {
    ++round_;
    taken_last_round_ = in_flight_;
    failed_widenings_ = std::exchange(has_widened_, false) ? std::min(failed_widenings_ + 1, max_doublings) : 0;
    if (fruitless_rounds_++ == 0) first_fruitless_ = now;
  }
  if (taken_last_round_ > 0) --taken_last_round_;
  width_ = std::max<std::size_t>(taken_last_round_, 1);
  if (!ends_round && !retry_after) return true;

  const auto length = retry_after.value_or(first_pause * (1 << std::clamp(fruitless_rounds_ - 1, 0, max_doublings)));
  const auto waited = fruitless_rounds_ > 0 ? now - first_fruitless_ : Clock::duration();
  if (fruitless_rounds_ >= max_fruitless_rounds || waited + length > longest_fruitless_wait) {
    turn_away(error);
    return false;
  }
  pause(length);
  return true;
}

void Limiter::pause(milliseconds length) {
  paused_until_ = std::max(paused_until_, Clock::now() + length);
  const auto calm = std::max(length, first_pause) * calm_per_pause * (1 << failed_widenings_);
  widen_from_ = paused_until_ + std::min(calm, longest_calm);
  resumption_.start(paused_until_ - Clock::now(), [this] {
    paused_ = false;
    admit();
  });
  if (!std::exchange(paused_, true)) wake_all();
}

void Limiter::turn_away(const Error& error) {
  fruitless_rounds_ = 0;
  wake_all();
  for (const auto& [tree, queue] : std::exchange(queues_, {})) {
    for (auto* waiter : queue) waiter->outcome.emplace(failure(error));
  }
}

void Limiter::wake_all() {
  for (const auto& [tree, queue] : queues_) {
    for (auto* waiter : queue) waiter->signal.notify_all();
  }
}

}  // namespace subagentd
