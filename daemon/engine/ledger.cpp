#include "engine/ledger.hpp"

#include <algorithm>

#include "engine/recording.hpp"
#include "workspace/merge.hpp"
#include "workspace/versions.hpp"

namespace subagentd {

Ledger::Entries Ledger::File::with_undo(std::int64_t undo) const {
  auto kept = entries;
  std::erase_if(kept, [&](const Journal::Entry& entry) { return entry.undo != undo; });
  return kept;
}

Task<Result<void>> Ledger::load_journal() {
  auto entries = co_await journal_.entries();
  if (!entries) co_return failure(entries.error());
  std::set<std::string_view> own;
  for (const auto* session : handle_.session->subtree()) own.insert(session->id);
  for (auto& entry : *entries) {
    last_undo_ = std::max(last_undo_, entry.undo);
    if (own.contains(entry.session_id)) files_[entry.path].entries.push_back(std::move(entry));
  }
  co_return Result<void>();
}

Task<Result<void>> Ledger::load_all(const Environment& env) {
  const auto loaded = co_await load_journal();
  const auto& tree = *handle_.tree;
  if (!loaded || handle_.session->parent != nullptr || !tree.snapshot()) co_return loaded;
  const auto snapshots = snapshots_of(tree.workspace(), tree, services_.data, env);
  const auto compare = [&, id = tree.snapshot()->id] { return snapshots.changes_since(id); };
  auto differences = co_await loop::offload(compare);
  if (!differences) co_return failure(differences.error());
  for (auto& difference : *differences)
    files_[files::join(tree.workspace().root(), difference.path)].since_snapshot = std::move(difference);
  has_snapshot_ = true;
  co_return Result<void>();
}

Task<Result<Journal::Versions>> Ledger::span_of(const std::string& path, const File& file) const {
  if (has_snapshot_) co_return co_await span_since_start(path, file);
  const auto standing = file.with_undo(0);
  if (standing.empty()) co_return Journal::Versions();
  auto span = co_await journal_.versions_of(standing.back().id);
  if (!span) co_return span;
  auto without = co_await replay(standing, span->after, Direction::back);
  if (without) span->before = std::move(*without);
  if (without || without.error().code != ErrorCode::conflict)
    co_return without.map([&](const auto&) { return std::move(*span); });
  // Someone else's change lies within ours, so it has to be shown too.
  auto first = co_await journal_.versions_of(standing.front().id);
  if (first) first->after = std::move(span->after);
  co_return first;
}

Task<Result<Journal::Versions>> Ledger::span_since_start(const std::string& path, const File& file) const {
  const auto& difference = file.since_snapshot;
  if (difference && (file.entries.empty() || file.entries.front().seq >= handle_.tree->snapshot()->seq)) {
    co_return Journal::Versions{difference->before, difference->after};
  }
  auto span = co_await journal_.versions_of(file.entries.front().id);
  if (!span) co_return span;
  auto now = co_await read(path);
  if (now) span->after = std::move(*now);
  co_return span;
}

Task<Result<Ledger::Version>> Ledger::replay(Entries entries, Version version, Direction direction) const {
  if (direction == Direction::back) std::ranges::reverse(entries);
  for (const auto& entry : entries) {
    auto change = co_await journal_.versions_of(entry.id);
    if (!change) co_return failure(change.error());
    if (direction == Direction::back) std::swap(change->before, change->after);
    const auto job = [&] { return merge(change->before, version, change->after); };
    auto merged = co_await loop::offload(job);
    if (merged.conflict) co_return failure(ErrorCode::conflict, "It has been changed since.");
    version = std::move(merged.result);
  }
  co_return version;
}

Task<Result<Ledger::Version>> Ledger::read(const std::string& path) const {
  const auto job = [&] { return read_version(place_of(path)); };
  co_return co_await loop::offload(job);
}

Failure Ledger::no_change_to(const std::string& path) const {
  return failure(ErrorCode::not_found, "This session has no change to {}.", place_of(path).shown);
}

}  // namespace subagentd
