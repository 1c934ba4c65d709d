#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/loop.hpp"
#include "platform/locks.hpp"
#include "protocol/messages/event.hpp"
#include "protocol/messages/session_methods.hpp"
#include "store/sqlite.hpp"

namespace subagentd {

/// An event with its wire form, which is made once for the store and all subscribers.
struct Record {
  protocol::Event event;
  std::string json;
};

Result<protocol::Event> stored_event(std::string_view json);

/// The database, and the files beside it as they were last measured.
std::int64_t stored_bytes(sqlite::Database& database);

/// The event log on disk. Several processes may share one. Call it on the loop; the work runs in order on a thread of
/// its own.
class Store {
 public:
  struct Append {
    std::string_view root_id;
    const Record* record;
  };

  /// Blocks.
  static Result<std::unique_ptr<Store>> open(const std::string& data_folder);
  Store(const std::string& path, LockFile locks);

  /// All or nothing.
  Task<Result<void>> append(std::span<const Append> batch);

  /// The next events after `after_seq`, up to `last_seq` and a bounded size.
  Task<Result<std::vector<Record>>> read(std::string root_id, std::int64_t after_seq, std::int64_t last_seq);

  Task<Result<protocol::GetSession::Reply>> find(std::string session_id);
  /// The roots of the trees in which a turn has begun and not ended.
  Task<Result<std::vector<std::string>>> unfinished_trees();

  Task<Result<std::int64_t>> stored_bytes();

  /// Runs `job(database)`, which gives a Result, between two commits. Those wait, so it should be short.
  template <class Job>
  auto write(Job& job) {
    return run([this, &job] { return job(database_); });
  }

  /// Runs `job(database)` on another thread, with the store as it is at one moment. No commit waits for it.
  template <class Job>
  auto read_aside(Job& job) {
    const auto with_own_connection = [this, &job] {
      sqlite::Database database(path_);
      database.execute_script("PRAGMA query_only = ON; PRAGMA cache_size = -512; BEGIN");
      return job(database);
    };
    return run_on(loop::shared_workers(), with_own_connection);
  }

  /// Only the process that holds a tree's lock may append to it.
  bool try_lock(std::string_view root_id) const { return locks_.try_lock(root_id); }
  void unlock(std::string_view root_id) const { locks_.unlock(root_id); }

 private:
  friend class Consents;
  friend class Journal;

  template <class Job>
  Task<std::invoke_result_t<Job&>> run(Job job) {
    return run_on(thread_, [this, job = std::move(job)]() mutable {
      const auto turn = wait_for_turn();
      return job();
    });
  }

  struct EndTurn {
    void operator()(const LockFile* locks) const;
  };
  /// Before 3.51.3, SQLite can corrupt a database that two connections write and checkpoint at the same moment.
  std::unique_ptr<const LockFile, EndTurn> wait_for_turn() const;

  template <class Job>
  Task<std::invoke_result_t<Job&>> run_on(loop::Workers& workers, Job job) {
    const auto guarded = [&]() -> std::invoke_result_t<Job&> {
      try {
        return job();
      } catch (const sqlite::Failure& error) {
        return failure_of(error.what());
      }
    };
    co_return co_await workers.run(guarded);
  }
  Failure failure_of(std::string_view cause) const;

  std::string path_;
  LockFile locks_;
  sqlite::Database database_;
  loop::Workers thread_{1};
};

}  // namespace subagentd
