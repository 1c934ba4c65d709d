#include "engine/recording.hpp"

#include "permission/sensitive_paths.hpp"

namespace subagentd {
namespace {

bool is_users_own(const Turn& turn, const Workspace& workspace) {
  return workspace.root() == turn.tree->workspace().root();
}

}  // namespace

Snapshots snapshots_of(const Workspace& workspace, const Tree& tree, const DataFolder& data, const Environment& env) {
  return {workspace.root(), data.snapshots_of(tree.workspace().root()), env, permission::is_secret};
}

Journal journal_of(const Turn& turn, const Workspace& workspace) {
  return {turn.services.store, is_users_own(turn, workspace) ? turn.tree->id() : workspace.root()};
}

Task<Result<void>> record_change(const Turn& turn, const Workspace& workspace, const std::string& call_id,
                                 const Place& place, const Journal::Versions& versions) {
  if (auto free = turn.services.unsaved.check_change(place); !free) co_return free;
  const Journal::Entry entry{
      .session_id = turn.session.id, .seq = turn.tree->log()->last_seq(), .path = place.absolute};
  const auto journal = journal_of(turn, place.inside ? workspace : turn.tree->workspace());
  co_return co_await journal.record(call_id, entry, versions);
}

Task<> settle_change(const Turn& turn, const Workspace& workspace, const std::string& call_id,
                     Result<tools::Outcome>& outcome) {
  if (!outcome || !outcome->changed_file) {
    co_await Journal(turn.services.store, turn.tree->id()).forget(call_id);
  } else if (!is_users_own(turn, workspace) && !outcome->changed_file->starts_with('/')) {
    outcome->changed_file.reset();
  }
}

Task<> snapshot_once(const Turn& turn) {
  auto& tree = *turn.tree;
  if (tree.snapshot() || !is_users_own(turn, tree.workspace_of(&turn.session))) co_return;
  const auto alone = co_await tree.snapshot_gate().enter(turn.stop());
  if (!alone || tree.snapshot() || std::exchange(turn.scope->tried_snapshot, true)) co_return;

  const auto snapshots = snapshots_of(tree.workspace(), tree, turn.services.data, turn.scope->command_env);
  const auto take = [&] { return snapshots.is_git() ? snapshots.take() : ""; };
  const auto id = co_await loop::offload(take);
  if (!id) turn.warn("The session's diff will not show what commands change. " + id.error().message);
  const protocol::Notice unseen{protocol::Severity::info,
                                "This is no git repository, so diff and undo will miss what commands change."};
  if (id && id->empty() && !tree.root().notices_given.contains(stable_hash(unseen.text))) tree.emit(tree.id(), unseen);
  if (id && !id->empty()) tree.emit(tree.id(), protocol::SnapshotTaken{*id});
}

}  // namespace subagentd
