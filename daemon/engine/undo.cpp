#include "engine/undo.hpp"

#include <algorithm>

#include "engine/ending.hpp"
#include "engine/ledger.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"
#include "workspace/versions.hpp"

namespace subagentd {
namespace {

using namespace protocol;
using Direction = Ledger::Direction;
using Entries = Ledger::Entries;

/// In place of an undo's number: a later entry holds this change too, together with a command's.
constexpr std::int64_t superseded = -1;

std::vector<std::int64_t> ids_of(const Entries& entries) {
  std::vector<std::int64_t> ids;
  for (const auto& entry : entries) ids.push_back(entry.id);
  return ids;
}

/// Makes all that happened to a file since the tree began one entry of the root's, so that it can be undone and redone.
Task<Result<void>> adopt(const Ledger& ledger, const SessionHandle& root, const std::string& path,
                         const Ledger::File& file) {
  if (file.is_too_large()) co_return failure(ErrorCode::too_large, "{} is too large to undo.", path);
  const auto span = co_await ledger.span_of(path, file);
  if (!span) co_return failure(span.error());
  const Journal::Entry entry{.session_id = root.session->id, .seq = root.tree->log()->last_seq(), .path = path};
  const auto call_id = new_id("undo");
  auto recorded = co_await ledger.journal().record(call_id, entry, *span);
  if (!recorded) co_return recorded;
  co_return co_await ledger.journal().mark(ids_of(file.with_undo(0)), superseded);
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
  auto done = co_await ledger.load_all(env);
  for (const auto& path : paths) {
    if (done && !ledger.files().contains(path)) done = ledger.no_change_to(path);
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
  if (ready) ready = co_await ledger.load_journal();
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
    const auto entries = file.with_undo(batch);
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
