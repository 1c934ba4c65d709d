#include "engine/isolation.hpp"

#include <algorithm>

#include "engine/asking.hpp"
#include "engine/authority.hpp"
#include "engine/pipeline.hpp"
#include "engine/recording.hpp"
#include "workspace/diff.hpp"
#include "workspace/merge.hpp"
#include "workspace/versions.hpp"
#include "workspace/worktree.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr int max_attempts = 5;
/// Marks an entry of a worktree's journal as the version of a file that has been merged, and so is its base from then
/// on.
constexpr std::int64_t merged_mark = 1;

Workspace outer_workspace(const Turn& turn) { return turn.tree->workspace_of(turn.session.parent); }

Snapshots outer_snapshots(const Turn& turn) {
  return snapshots_of(outer_workspace(turn), *turn.tree, turn.services.data, turn.scope->command_env);
}

/// One file on its way from the worktree to the workspace around it.
class FileMerge {
 public:
  FileMerge(const Turn& turn, const FileDifference& change)
      : turn_(turn), change_(change), outer_(outer_workspace(turn)) {}

  Task<bool> run() {
    const auto alone = co_await turn_.tree->merge_gate(change_.path).enter(turn_.stop());
    if (!alone) co_return false;
    const auto title = "Merge " + change_.path;
    turn_.emit(ToolStarted{call_id_, "merge", ToolKind::edit, title, {"{}"}, files::join(outer_.root(), change_.path)});
    auto outcome = co_await attempt(title);
    // The file was changed meanwhile, which also voids an approval.
    for (int attempts = 1; attempts < max_attempts && overtaken_; ++attempts) outcome = co_await attempt(title);
    co_await settle_change(turn_, outer_, call_id_, outcome);
    const bool merged = outcome.has_value();
    finish_call(turn_, call_id_, title, std::move(outcome));
    co_return merged;
  }

 private:
  /// Blocks.
  Result<void> plan() {
    auto place = outer_.locate(change_.path, "");
    if (!place) return failure(place.error());
    place_ = std::move(*place);
    if (change_.too_large || place_.shown != change_.path) {
      return failure(ErrorCode::conflict, "It is too large to merge, or its place is behind a link.");
    }
    auto current = read_version(place_);
    if (!current) return failure(current.error());
    auto merged = merge(change_.before, *current, change_.after);
    if (merged.conflict) return failure(ErrorCode::conflict, "It was changed in the workspace too, in the same place.");
    versions_ = {std::move(*current), std::move(merged.result)};
    return diff_versions(place_.shown, versions_.before, versions_.after).map([&](std::string diff) {
      diff_ = std::move(diff);
    });
  }

  Task<Result<tools::Outcome>> attempt(const std::string& title) {
    overtaken_ = false;
    const auto plan_job = [this] { return plan(); };
    const auto planned = co_await loop::offload(plan_job);
    if (!planned) co_return failure(planned.error());
    if (versions_.before == versions_.after) co_return tools::Outcome{.output = "It is there already."};

    const auto authority = Authority::of(turn_).in(outer_);
    const auto can_use = [&](std::string_view name) { return !authority.refusal_of(*tools::find(name)); };
    const auto* tool = (versions_.before && can_use("edit")) || !can_use("write") ? "edit" : "write";
    const auto verdict = authority.judge_file(tool, permission::Effect::write, place_);
    ApprovalRequested request{.tool_call_id = call_id_, .tool = tool, .title = title, .path = place_.absolute};
    tools::Preview preview{diff_, versions_.before.value_or(FileVersion()).content,
                           versions_.after.value_or(FileVersion()).content};
    auto done = turn_.services.unsaved.check_change(place_);
    if (done) done = co_await obtain(turn_, verdict, std::move(request), std::move(preview));
    if (done) done = co_await record_change(turn_, outer_, call_id_, place_, versions_);
    if (!done) co_return failure(done.error());

    const auto write_job = [this] { return write_version(place_, versions_.before, versions_.after); };
    done = co_await loop::offload(write_job);
    overtaken_ = !done && done.error().code == ErrorCode::conflict;
    if (!done) co_return failure(done.error());
    co_return tools::Outcome{.output = "Merged.", .changed_file = place_.shown, .diff = diff_};
  }

  const Turn& turn_;
  const FileDifference& change_;
  Workspace outer_;
  std::string call_id_ = new_id("call");
  Place place_;
  Journal::Versions versions_;
  std::string diff_;
  bool overtaken_ = false;
};

/// Git does not see a file that it ignores, nor that an earlier turn has merged some of the work. The journal does.
Task<Result<std::vector<FileDifference>>> changes_to_merge(const Worktree& worktree, const Journal& journal) {
  const auto compare = [&] { return worktree.changes(); };
  auto seen_by_git = co_await loop::offload(compare);
  if (!seen_by_git) co_return seen_by_git;
  const auto entries = co_await journal.entries();
  if (!entries) co_return failure(entries.error());

  const Workspace workspace(worktree.root());
  std::map<std::string, FileDifference> changes;
  for (auto& change : *seen_by_git) changes.emplace(std::string(change.path), std::move(change));
  for (const auto& entry : *entries) {
    const Place place{entry.path, std::string(workspace.show(entry.path))};
    const auto [change, is_new] = changes.try_emplace(place.shown, FileDifference{place.shown});
    if (!is_new && entry.undo != merged_mark) continue;
    auto versions = co_await journal.versions_of(entry.id);
    if (!versions) co_return failure(versions.error());
    change->second.before = std::move(entry.undo == merged_mark ? versions->after : versions->before);
    if (!is_new) continue;
    const auto read = [&] { return read_version(place); };
    auto now = co_await loop::offload(read);
    change->second.too_large = !now;
    change->second.after = std::move(now).value_or(std::nullopt);
  }

  std::vector<FileDifference> pending;
  for (auto& [path, change] : changes) {
    if (change.too_large || change.before != change.after) pending.push_back(std::move(change));
  }
  // Removals first: a folder may have become a file.
  std::ranges::stable_partition(pending, [](const FileDifference& change) { return !change.after; });
  co_return pending;
}

Session* busy_descendant(Session& session) {
  for (auto* each : session.subtree()) {
    if (each != &session && each->turn) return each;
  }
  return nullptr;
}

/// Nothing may still be at work in a worktree that is about to go, such as a descendant that the user has prompted.
Task<> vacate(const Turn& turn, bool may_wait) {
  while (auto* busy = busy_descendant(turn.session)) {
    if (!may_wait || turn.is_stopped()) busy->stop.request_stop();
    const auto patience = busy->stop.stop_requested() ? std::stop_token() : turn.stop();
    co_await busy->turn_ended.wait(patience);
  }
  co_await turn.tree->stop_jobs_of(turn.session);
}

}  // namespace

Task<Result<void>> enter_worktree(const Turn& turn) {
  if (turn.session.worktree) co_return Result<void>();
  const auto snapshots = outer_snapshots(turn);
  const auto folder = files::join(turn.services.data.worktrees_of(turn.tree->id()), new_id("wt"));
  const auto create = [&] { return Worktree::create(snapshots, folder); };
  const auto worktree = co_await loop::offload(create);
  if (!worktree)
    co_return failure(ErrorCode::io_failed, "No worktree could be made, so nothing was run. {}",
                      worktree.error().message);
  turn.emit(WorktreeOpened{worktree->folder(), worktree->root(), worktree->base()});
  co_return co_await turn.tree->log()->stored();
}

Task<std::vector<std::string>> leave_worktree(const Turn& turn, bool may_merge) {
  const auto opened = *turn.session.worktree;
  const auto worktree = Worktree::reopen(outer_snapshots(turn), opened.folder, opened.workspace, opened.base);
  const auto journal = journal_of(turn, Workspace(opened.workspace));
  co_await vacate(turn, may_merge);
  const auto changes = co_await changes_to_merge(worktree, journal);
  std::vector<std::string> unmerged;
  if (!changes) {
    turn.warn("The worktree's changes could not be read, so it is kept. " + changes.error().message);
    co_return unmerged;
  }

  for (const auto& change : *changes) {
    FileMerge file(turn, change);
    bool merged = false;
    if (may_merge && !turn.is_stopped()) merged = co_await file.run();
    if (!merged) {
      unmerged.push_back(change.path);
      continue;
    }
    const auto id = new_id("base");
    const Journal::Entry base{.undo = merged_mark, .path = files::join(opened.workspace, change.path)};
    const Journal::Versions version{.after = change.after};
    co_await journal.record(id, base, version);
  }
  if (!unmerged.empty() || busy_descendant(turn.session) != nullptr) co_return unmerged;
  // The log lets go of it first: a crash in between then leaves a spare folder, and not a session with none.
  turn.emit(WorktreeRemoved());
  const auto stored = co_await turn.tree->log()->stored();
  const auto remove = [&] { return worktree.remove(); };
  if (stored) co_await loop::offload(remove);
  if (stored) co_await journal.clear();
  co_return unmerged;
}

}  // namespace subagentd
