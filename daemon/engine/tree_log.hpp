#pragma once

#include <list>
#include <map>

#include "base/sync.hpp"
#include "store/store.hpp"

namespace subagentd {

class Committer;
class Subscription;

/// One tree's ordered log: it numbers events, has them stored, and only then lets subscribers see them. A live event
/// waits behind the stored ones before it, so everyone sees one order.
class TreeLog {
 public:
  /// `on_failure` is called once, if the store refuses an event. Nothing more is logged after that.
  TreeLog(std::string root_id, Committer& committer, std::function<void(const Error&)> on_failure);

  /// Gives a stored event its number and time.
  void stamp(protocol::Event& event);
  /// `self` keeps this log alive until the event is out.
  static void append(const std::shared_ptr<TreeLog>& self, protocol::Event event);
  /// For a tree that is being loaded: this much is in the store already.
  void resume_after(std::int64_t seq) { last_seq_ = stored_seq_ = seq; }

  /// Waits until all that was appended so far is in the store, and with the subscribers.
  Task<Result<void>> stored();

  /// Ends the log for good: its turns are stopped, and its subscribers are dropped.
  void fail(const Error& error);

  const std::string& root_id() const { return root_id_; }
  std::int64_t last_seq() const { return last_seq_; }
  std::int64_t stored_seq() const { return stored_seq_; }
  const std::optional<Error>& failure() const { return failure_; }

 private:
  friend class Committer;
  friend class Subscription;

  /// What has been streamed of a message that is not complete, for whoever joins now.
  struct Partial {
    std::string reasoning;
    std::string text;
  };

  void publish(const Record& record);
  void track_partial(const protocol::Event& event);

  std::string root_id_;
  Committer& committer_;
  std::function<void(const Error&)> on_failure_;
  std::int64_t last_seq_ = 0;
  std::int64_t stored_seq_ = 0;
  std::size_t queued_ = 0;
  std::optional<Error> failure_;
  Signal advanced_;
  std::map<std::string, Partial> partials_;
  std::list<Subscription*> live_;
};

}  // namespace subagentd
