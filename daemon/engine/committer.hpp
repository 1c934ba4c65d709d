#pragma once

#include "engine/tree_log.hpp"

namespace subagentd {

/// Group commit: gathers the events of every tree for a few milliseconds, or until someone needs them, and stores
/// them in one transaction. Agents do not wait for it, except before they act on the world.
class Committer {
 public:
  explicit Committer(Store& store) : store_(store) {}

  void add(std::shared_ptr<TreeLog> log, Record record);
  /// Someone is waiting, so the next commit should not.
  void hurry();
  /// Waits until nothing is left to commit.
  Task<> drain();

  Store& store() { return store_; }
  /// Each is called after events of any tree were stored.
  std::list<loop::Callback>& listeners() { return listeners_; }

 private:
  struct Entry {
    std::shared_ptr<TreeLog> log;
    Record record;
  };

  Task<> commit_while_needed();
  Task<> commit(std::vector<Entry> batch);

  Store& store_;
  std::vector<Entry> queue_;
  std::list<loop::Callback> listeners_;
  bool hurried_ = false;
  Signal due_;
  loop::Timer timer_;
  TaskGroup running_;
};

}  // namespace subagentd
