#pragma once

#include "engine/tree_log.hpp"

namespace subagentd {

/// Whoever draws a tree's events. It is called from inside the log, so it only queues output.
class Subscriber {
 public:
  /// A live event has no `json` yet.
  virtual void on_event(const Record& record) = 0;
  /// No more events will come: it fell too far behind, or the store failed. `catch_up` again, or give up.
  virtual void on_dropped(std::int64_t last_seq) = 0;

  virtual bool is_too_far_behind() const = 0;
  /// Waits until it can take another page of stored events.
  virtual Task<> has_room(std::stop_token stop) = 0;

 protected:
  ~Subscriber() = default;
};

/// Gives a subscriber each stored event after some point, once and in order, then the live ones too, until it is
/// destroyed. It never makes the tree wait, and holds no more than a page for it.
class Subscription {
 public:
  Subscription(std::shared_ptr<TreeLog> log, Subscriber& subscriber, std::int64_t after_seq);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { leave(); }

  /// Replays what was missed. Once this has succeeded, events are delivered as they happen.
  Task<Result<void>> catch_up(std::stop_token stop);
  /// Delivers no more live events.
  void leave();

  std::int64_t last_seq() const { return last_seq_; }

 private:
  friend class TreeLog;
  void deliver(const Record& record);
  void deliver_live(const Record& record);
  void deliver_partials();
  void drop();

  std::shared_ptr<TreeLog> log_;
  Subscriber& subscriber_;
  std::int64_t last_seq_;
  std::optional<std::list<Subscription*>::iterator> place_;
};

}  // namespace subagentd
