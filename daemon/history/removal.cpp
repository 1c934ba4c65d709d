#include "history/removal.hpp"

#include "history/calendar.hpp"
#include "history/erasure.hpp"
#include "platform/whole_folders.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

/// Each batch ends with a pass over its workspaces' snapshots.
constexpr std::size_t trees_in_batch = 1000;

/// A worktree is removed as soon as all its work is merged.
Result<void> check_all_is_merged(const DataFolder& data, const std::string& root_id) {
  const auto folder = data.worktrees_of(root_id);
  const auto worktrees = files::list(folder, SIZE_MAX);
  if (!worktrees) return worktrees.error().code == ErrorCode::not_found ? Result<void>() : failure(worktrees.error());
  if (worktrees->empty()) return {};
  return failure(ErrorCode::conflict,
                 "The session {0} has work that was never merged, in {1}. Take what you need from there. "
                 "`subagentd sessions delete --discard-unmerged {0}` deletes it too.",
                 root_id, worktrees->size() == 1 ? files::join(folder, worktrees->front().name) : folder);
}

}  // namespace

Task<Result<void>> Removal::seize(DeleteSession request, std::int64_t unused_since_ms) {
  const Forest::Objection objection = [&](const SessionInfo& root) -> Result<void> {
    if (root.updated_ms > unused_since_ms)
      return failure(ErrorCode::conflict, "The session {} has just been used.", root.session_id);
    return request.discard_unmerged.value_or(false) ? Result<void>() : check_all_is_merged(data_, root.session_id);
  };
  auto seized = co_await forest_.seize(request.session_id, objection);
  if (!seized) co_return failure(seized.error());
  seized_.push_back(std::move(*seized));
  co_return Result<void>();
}

Task<Result<void>> Removal::erase() {
  const auto seized = std::exchange(seized_, {});
  if (seized.empty()) co_return Result<void>();
  std::vector<SessionInfo> roots;
  for (const auto& tree : seized) roots.push_back(tree.root);

  const auto of_files = [&](sqlite::Database& database) { return erase_files(database, data_, roots); };
  auto done = co_await store_.read_aside(of_files);
  for (const auto& root : roots) {
    const auto of_rows = [&](sqlite::Database& database) { return erase_rows(database, data_, root.session_id); };
    if (done) done = co_await store_.write(of_rows);
  }
  if (!done) co_return done;
  for (Result<bool> more = true; more.value_or(false);) more = co_await store_.write(shrink_some);
  done = co_await store_.write(empty_write_ahead_log);
  if (done) done = co_await measure_files(std::chrono::milliseconds(0));
  co_return done;
}

Task<Result<PruneSessions::Reply>> Removal::prune(PruneSessions request, OpenTrees open_trees, std::stop_token stop) {
  if (request.unused_days < 0 || request.unused_days > max_days)
    co_return failure(ErrorCode::invalid_params, "\"unusedDays\" must be from 0 to {}.", max_days);
  const auto since_ms = now_ms() - std::chrono::milliseconds(std::chrono::days(request.unused_days)).count();
  const auto find_unused = [&](sqlite::Database& database) -> Result<std::vector<std::string>> {
    std::vector<std::string> roots;
    // The user may have gone on with a subagent alone.
    auto rows = database.query(R"(SELECT root_id FROM sessions WHERE workspace = ifnull(?, workspace)
                                  GROUP BY root_id HAVING max(updated_ms) <= ? ORDER BY max(updated_ms))",
                               request.workspace, since_ms);
    while (rows.next()) roots.emplace_back(rows.text(0));
    return roots;
  };
  auto unused = co_await store_.read_aside(find_unused);
  if (!unused) co_return failure(unused.error());

  PruneSessions::Reply reply;
  if (request.dry_run.value_or(false)) reply.deleted = std::ssize(std::exchange(*unused, {}));
  for (const auto& root_id : *unused) {
    if (stop.stop_requested()) break;
    if (open_trees == OpenTrees::stay && forest_.is_open(root_id)) continue;
    const DeleteSession one{{root_id}};
    auto done = co_await seize(one, since_ms);
    if (done) ++reply.deleted;
    if (!done && done.error().code != ErrorCode::not_found) reply.kept.push_back({root_id, done.error().message});
    if (seized_.size() < trees_in_batch) continue;
    done = co_await erase();
    if (!done) co_return failure(done.error());
  }
  const auto erased = co_await erase();
  if (!erased) co_return failure(erased.error());
  const auto bytes = co_await store_.stored_bytes();
  reply.stored_bytes = bytes.value_or(0);
  co_return bytes.map([&](std::int64_t) { return reply; });
}

Task<Result<void>> Removal::measure_files(std::chrono::milliseconds max_age) {
  const auto check = [&](sqlite::Database& database) -> Result<bool> {
    return database.query("SELECT 1 FROM upkeep WHERE abs(? - measured_ms) >= ?", now_ms(), max_age.count()).next();
  };
  const auto is_due = co_await store_.write(check);
  if (!is_due.value_or(false)) co_return is_due.map([](bool) {});
  const auto measure = [&] { return files::bytes_under(data_.snapshots()) + files::bytes_under(data_.output()); };
  const auto bytes = co_await loop::offload(measure);
  const auto note = [&](sqlite::Database& database) -> Result<void> {
    database.execute("UPDATE upkeep SET files_bytes = ?, measured_ms = ?", bytes, now_ms());
    return {};
  };
  co_return co_await store_.write(note);
}

}  // namespace subagentd::history
