#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/history_methods.hpp"

namespace subagentd::history {

/// Deletes trees, for one request. Files go before rows, so a tree that a crash leaves half deleted is still listed,
/// and can be deleted again.
class Removal {
 public:
  /// What becomes of a tree that is not at work, but that a client of this process is looking at.
  enum class OpenTrees : std::uint8_t { stay, go };

  Removal(Forest& forest, Store& store, const DataFolder& data) : forest_(forest), store_(store), data_(data) {}

  /// Takes a tree out of use, for `erase`. It must not have been used after `unused_since_ms`.
  Task<Result<void>> seize(protocol::DeleteSession request, std::int64_t unused_since_ms = INT64_MAX);
  /// When this has succeeded, no byte of the seized trees is left in the data folder.
  Task<Result<void>> erase();

  Task<Result<protocol::PruneSessions::Reply>> prune(protocol::PruneSessions request, OpenTrees open_trees,
                                                     std::stop_token stop);

  /// Notes in the store what the files beside it take, if that was last done longer ago than `max_age`.
  Task<Result<void>> measure_files(std::chrono::milliseconds max_age);

 private:
  Forest& forest_;
  Store& store_;
  const DataFolder& data_;
  std::vector<Forest::Seized> seized_;
};

}  // namespace subagentd::history
