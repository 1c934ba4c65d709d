#pragma once

#include <map>

#include "base/sync.hpp"
#include "model/model.hpp"

namespace subagentd {

/// Decides when each request to one provider is sent. A refusal for rate pauses them all, and narrows the number in
/// flight to as many as the provider did take; successes widen it again. Roots go first, then the trees take turns.
/// Use it on the loop.
class Limiter {
 public:
  /// A place among the requests in flight, held until this is destroyed.
  class Slot {
   public:
    explicit Slot(Limiter& limiter, std::uint64_t round) : limiter_(&limiter), round_(round) {}

    void succeeded() { limiter_->widen(); }
    /// The provider refused it for rate. False once that has gone on too long, when all who wait get `error`.
    bool throttled(std::optional<std::chrono::milliseconds> retry_after, const Error& error) {
      return limiter_->narrow(round_, retry_after, error);
    }

   private:
    struct Leave {
      void operator()(Limiter* limiter) const { limiter->leave(); }
    };
    std::unique_ptr<Limiter, Leave> limiter_;
    std::uint64_t round_;
  };

  using OnWait = std::function<void(protocol::RequestState)>;

  /// The most that may ever be in flight.
  void set_ceiling(std::size_t ceiling);

  /// `tree` is empty for a root's request. Calls `on_wait` each time that it has to wait, with the reason.
  Task<Result<Slot>> enter(std::string tree, const OnWait& on_wait, std::stop_token stop);

 private:
  struct Waiter {
    Signal signal;
    std::optional<Result<Slot>> outcome;
  };
  static constexpr std::size_t unlimited = SIZE_MAX;

  bool has_room() const { return !paused_ && in_flight_ < std::min(width_, ceiling_); }
  void admit();
  void leave();
  void widen();
  bool narrow(std::uint64_t round, std::optional<std::chrono::milliseconds> retry_after, const Error& error);
  void pause(std::chrono::milliseconds length);
  void turn_away(const Error& error);
  void wake_all();

  std::map<std::string, std::list<Waiter*>> queues_;  ///< By tree; none is empty.
  std::string last_served_;
  std::size_t ceiling_ = 1;
  std::size_t width_ = unlimited;
  std::size_t in_flight_ = 0;

  /// A round ends at its first refusal. Those still to come from it say how much too wide it was, and nothing else.
  std::uint64_t round_ = 0;
  std::size_t taken_last_round_ = 0;
  int fruitless_rounds_ = 0;
  int failed_widenings_ = 0;
  bool has_widened_ = false;
  loop::Clock::time_point first_fruitless_;
  loop::Clock::time_point widen_from_;

  bool paused_ = false;
  loop::Clock::time_point paused_until_;
  loop::Timer resumption_;
};

}  // namespace subagentd
