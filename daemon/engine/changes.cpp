#include "engine/changes.hpp"

#include <algorithm>

#include "engine/comparison.hpp"
#include "engine/ending.hpp"
#include "engine/recording.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"
#include "workspace/merge.hpp"
#include "workspace/versions.hpp"

namespace subagentd {
namespace {

using namespace protocol;
using Entries = std::vector<Journal::Entry>;
using Version = std::optional<FileVersion>;

constexpr std::size_t page_bytes = 4 << 20;
/// In place of an undo's number: a later entry holds this change too, together with a command's.
constexpr std::int64_t superseded = -1;

enum class Direction : std::uint8_t { back, forward };

/// All that is known of the files that a subtree may have changed.
class Ledger {
 public:
  struct File {
    Entries entries;  ///< The subtree's, oldest first.
    std::optional<FileDifference> since_snapshot;
  };

  Ledger(Services& services, SessionHandle handle)
      : services_(services), handle_(std::move(handle)), journal_(services.store, handle_.tree->id()) {}

  Task<Result<void>> load() {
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

  /// Only a root answers for what commands changed, since they cannot be told apart.
  Task<Result<void>> add_snapshot(const Environment& env) {
    const auto& tree = *handle_.tree;
    if (handle_.session->parent != nullptr || !tree.snapshot()) co_return Result<void>();
    const auto snapshots = snapshots_of(tree.workspace(), tree, services_.data, env);
    const auto compare = [&, id = tree.snapshot()->id] { return snapshots.changes_since(id); };
    auto differences = co_await loop::offload(compare);
    if (!differences) co_return failure(differences.error());
    for (auto& difference : *differences)
      files_[files::join(tree.workspace().root(), difference.path)].since_snapshot = std::move(difference);
    has_snapshot_ = true;
    co_return Result<void>();
  }

  /// The file without the subtree's changes, and with them.
  Task<Result<Journal::Versions>> span_of(const std::string& path, const File& file) const {
    if (has_snapshot_) co_return co_await span_since_start(path, file);
    const auto standing = with_undo(file.entries, 0);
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

  /// Takes the entries' changes out of a version, or puts them in again.
  Task<Result<Version>> replay(Entries entries, Version version, Direction direction) const {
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

  Task<Result<Version>> read(const std::string& path) const {
    const auto job = [&] { return read_version(place_of(path)); };
    co_return co_await loop::offload(job);
  }

  Place place_of(const std::string& path) const { return {path, std::string(handle_.tree->workspace().show(path))}; }

  static Entries with_undo(Entries entries, std::int64_t undo) {
    std::erase_if(entries, [&](const Journal::Entry& entry) { return entry.undo != undo; });
    return entries;
  }

  const std::map<std::string, File>& files() const { return files_; }
  const Journal& journal() const { return journal_; }
  std::int64_t last_undo() const { return last_undo_; }
  bool has_snapshot() const { return has_snapshot_; }

 private:
  Task<Result<Journal::Versions>> span_since_start(const std::string& path, const File& file) const {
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

  Services& services_;
  SessionHandle handle_;
  Journal journal_;
  std::map<std::string, File> files_;
  std::int64_t last_undo_ = 0;
  bool has_snapshot_ = false;
};

Failure no_change_to(const Place& place) {
  return failure(ErrorCode::not_found, "This session has no change to {}.", place.shown);
}

std::vector<std::int64_t> ids_of(const Entries& entries) {
  std::vector<std::int64_t> ids;
  for (const auto& entry : entries) ids.push_back(entry.id);
  return ids;
}

/// Makes all that happened to a file since the tree began one entry of the root's, so that it can be undone and redone.
Task<Result<void>> adopt(const Ledger& ledger, const SessionHandle& root, const std::string& path,
                         const Ledger::File& file) {
  if (file.since_snapshot && file.since_snapshot->too_large)
    co_return failure(ErrorCode::too_large, "{} is too large to undo.", path);
  const auto span = co_await ledger.span_of(path, file);
  if (!span) co_return failure(span.error());
  const Journal::Entry entry{.session_id = root.session->id, .seq = root.tree->log()->last_seq(), .path = path};
  const auto call_id = new_id("undo");
  auto recorded = co_await ledger.journal().record(call_id, entry, *span);
  if (!recorded) co_return recorded;
  co_return co_await ledger.journal().mark(ids_of(Ledger::with_undo(file.entries, 0)), superseded);
}

/// Says whether the file changed.
Task<Result<bool>> move_file(const Ledger& ledger, const std::string& path, const Entries& entries,
                             Direction direction) {
  const auto current = co_await ledger.read(path);
  if (!current) co_return failure(current.error());
  const auto wanted = co_await ledger.replay(entries, *current, direction);
  if (!wanted) co_return failure(wanted.error());
  const auto write = [&] {
    return *wanted == *current ? Result<void>() : write_version(ledger.place_of(path), *current, *wanted);
  };
  auto done = co_await loop::offload(write);
  const auto undo = direction == Direction::back ? ledger.last_undo() + 1 : 0;
  if (done) done = co_await ledger.journal().mark(ids_of(entries), undo);
  co_return done.map([&] { return *wanted != *current; });
}

Task<Result<std::set<std::string>>> resolve_paths(const Tree& tree, const UndoSession& request,
                                                  const Environment& env) {
  const auto job = [&]() -> Result<std::set<std::string>> {
    std::set<std::string> paths;
    for (const auto& path : *request.paths) {
      const auto place = tree.workspace().locate(path, locations::home(env));
      if (!place) return failure(place.error());
      paths.insert(place->absolute);
    }
    return paths;
  };
  co_return co_await loop::offload(job);
}

Task<Result<void>> adopt_all(Services& services, const SessionHandle& handle, const std::set<std::string>& paths,
                             const Environment& env) {
  Ledger ledger(services, handle);
  auto done = co_await ledger.load();
  if (done) done = co_await ledger.add_snapshot(env);
  for (const auto& path : paths) {
    if (done && !ledger.files().contains(path)) done = no_change_to(ledger.place_of(path));
  }
  for (const auto& path : paths) {
    if (done && ledger.has_snapshot()) done = co_await adopt(ledger, handle, path, ledger.files().at(path));
  }
  co_return done;
}

/// Else the model would go on believing in its work.
void tell_models(Tree& tree, const std::set<std::string>& authors, const std::vector<std::string>& paths,
                 Direction direction) {
  const auto note =
      fmt::format("[The user has {} the changes to: {}]", direction == Direction::back ? "undone" : "restored",
                  text::summary(text::join(std::vector<std::string_view>(paths.begin(), paths.end())), 4000));
  std::set<Session*> concerned;
  for (const auto& id : authors) {
    for (auto* session = &tree.session(id); session != nullptr; session = session->parent) concerned.insert(session);
  }
  for (auto* session : concerned) {
    tree.emit(session->id, MessageQueued{{note}, Role::daemon});
    if (!session->turn) admit_queued(tree, *session);
  }
}

}  // namespace

Task<Result<DiffSession::Reply>> diff_changes(Services& services, SessionHandle handle, DiffSession request,
                                              Environment env) {
  Ledger ledger(services, handle);
  auto loaded = co_await ledger.load();
  if (loaded) loaded = co_await ledger.add_snapshot(env);
  if (!loaded) co_return failure(loaded.error());

  DiffSession::Reply page;
  std::size_t bytes = 0;
  for (auto each = ledger.files().lower_bound(request.cursor.value_or("")); each != ledger.files().end(); ++each) {
    const auto& [path, file] = *each;
    if (bytes > page_bytes) {
      page.next_cursor = path;
      break;
    }
    const auto span = co_await ledger.span_of(path, file);
    if (!span) co_return failure(span.error());
    const auto shown = ledger.place_of(path).shown;
    const bool too_large = file.since_snapshot && file.since_snapshot->too_large;
    if (span->before == span->after && !too_large) continue;
    const auto compare = [&] {
      return too_large ? fmt::format("Large file {} differs\n", each->first)
                       : diff_versions(shown, span->before, span->after);
    };
    auto diff = co_await loop::offload(compare);
    if (!diff) co_return failure(diff.error());
    bytes += diff->size();
    page.files.push_back({shown, std::move(*diff), !file.entries.empty()});
  }
  co_return page;
}

Task<Result<Comparison>> compare_file(Services& services, SessionHandle handle, std::string path, Environment env) {
  Ledger ledger(services, handle);
  auto loaded = co_await ledger.load();
  if (loaded) loaded = co_await ledger.add_snapshot(env);
  if (!loaded) co_return failure(loaded.error());
  if (!path.starts_with('/')) path = files::join(handle.tree->workspace().root(), path);
  const auto file = ledger.files().find(path);
  if (file == ledger.files().end()) co_return no_change_to(ledger.place_of(path));
  if (file->second.since_snapshot && file->second.since_snapshot->too_large)
    co_return failure(ErrorCode::too_large, "{} is too large to show.", path);
  const auto span = co_await ledger.span_of(path, file->second);
  if (!span) co_return failure(span.error());
  const auto content = [](const Version& version) { return version ? std::string_view(version->content) : ""; };
  co_return comparison_of(path, content(span->before), content(span->after));
}

Task<Result<UndoSession::Reply>> undo_changes(Services& services, SessionHandle handle, UndoSession request,
                                              Environment env) {
  const auto in_order = co_await handle.tree->turnstile().enter(std::stop_token());
  if (std::ranges::any_of(handle.session->subtree(),
                          [](const Session* session) { return session->turn.has_value(); })) {
    co_return failure(ErrorCode::conflict, "The session is still at work. Cancel it, or wait for it, first.");
  }
  const auto direction = request.redo.value_or(false) ? Direction::forward : Direction::back;
  Result<std::set<std::string>> only;
  if (request.paths) only = co_await resolve_paths(*handle.tree, request, env);
  if (!only) co_return failure(only.error());
  Result<void> ready;
  if (request.paths && direction == Direction::back) ready = co_await adopt_all(services, handle, *only, env);
  Ledger ledger(services, handle);
  if (ready) ready = co_await ledger.load();
  if (!ready) co_return failure(ready.error());

  std::int64_t batch = 0;
  for (const auto& [path, file] : ledger.files()) {
    if (direction == Direction::forward)
      batch = std::max(batch, std::ranges::max(file.entries, {}, &Journal::Entry::undo).undo);
  }
  if (direction == Direction::forward && batch == 0)
    co_return failure(ErrorCode::not_found, "This session has no undo to take back.");

  UndoSession::Reply reply;
  std::set<std::string> authors;
  for (const auto& [path, file] : ledger.files()) {
    const auto entries = Ledger::with_undo(file.entries, batch);
    if (entries.empty() || (request.paths && !only->contains(path))) continue;
    Result<bool> moved = services.unsaved.check_change(ledger.place_of(path)).map([] { return false; });
    if (moved) moved = co_await move_file(ledger, path, entries, direction);
    if (!moved && moved.error().code == ErrorCode::store_failed) co_return failure(moved.error());
    if (moved.value_or(false))
      std::ranges::transform(entries, std::inserter(authors, authors.end()), &Journal::Entry::session_id);
    if (moved.value_or(true)) (moved ? reply.reverted : reply.conflicts).push_back(ledger.place_of(path).shown);
  }
  tell_models(*handle.tree, authors, reply.reverted, direction);
  const auto stored = co_await handle.tree->log()->stored();
  co_return stored.map([&] { return reply; });
}

}  // namespace subagentd
