#include "engine/committer.hpp"

#include "base/log.hpp"

namespace subagentd {
namespace {

/// A commit costs about the same for one event as for a hundred, and no one can see this long a delay.
constexpr std::chrono::milliseconds gathering_time{10};

}  // namespace

void Committer::add(std::shared_ptr<TreeLog> log, Record record) {
  queue_.push_back({std::move(log), std::move(record)});
  if (running_.size() == 0) running_.start(commit_while_needed());
}

void Committer::hurry() {
  hurried_ = true;
  due_.notify_all();
}

Task<> Committer::drain() {
  hurry();
  return running_.join();
}

Task<> Committer::commit_while_needed() {
  while (!queue_.empty()) {
    if (hurried_) {
      co_await loop::yield();
    } else {
      timer_.start(gathering_time, [this] { due_.notify_all(); });
      co_await due_.wait();
      timer_.cancel();
    }
    hurried_ = false;
    auto batch = std::exchange(queue_, {});
    co_await commit(std::move(batch));
  }
  hurried_ = false;
}

Task<> Committer::commit(std::vector<Entry> batch) {
  std::vector<Store::Append> rows;
  for (const auto& [log, record] : batch) {
    if (record.event.seq && !log->failure()) rows.push_back({log->root_id(), &record});
  }
  Result<void> stored;
  if (!rows.empty()) stored = co_await store_.append(rows);
  if (!stored) log::error("{}", stored.error().message);

  for (const auto& [log, record] : batch) {
    --log->queued_;
    if (!stored) log->fail(stored.error());
    if (!log->failure()) log->publish(record);
  }
  if (rows.empty()) co_return;
  for (const auto& listener : listeners_) listener();
}

}  // namespace subagentd
