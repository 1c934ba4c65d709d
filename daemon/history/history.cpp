#include "history/history.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "config/settings.hpp"
#include "history/digest.hpp"
#include "history/export.hpp"
#include "history/listing.hpp"
#include "history/removal.hpp"
#include "history/report/pages.hpp"
#include "history/usage.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::chrono::minutes upkeep_interval{1};
constexpr std::chrono::hours measuring_interval{1};

/// The sessions of a folder that has since been removed are still found.
Task<> resolve(std::optional<std::string>& workspace) {
  if (!workspace) co_return;
  const auto job = [&] { return files::resolve(*workspace); };
  auto resolved = co_await loop::offload(job);
  if (resolved) workspace = std::move(*resolved);
}

Failure cancelled() { return failure(ErrorCode::cancelled, "Cancelled."); }

}  // namespace

Task<Result<ListSessions::Reply>> History::handle(ListSessions query, std::stop_token stop) {
  co_await forest_.recover_abandoned();
  if (query.parent_id) {
    const auto parent = co_await store_.find(*query.parent_id);
    if (!parent) co_return failure(parent.error());
  }
  co_await resolve(query.workspace);
  Result<Gate::Permit> entered;
  if (query.search) entered = co_await enter_digested(stop);
  if (!entered) co_return failure(entered.error());
  const auto job = [&](sqlite::Database& database) { return history::list_sessions(database, query); };
  co_return co_await store_.read_aside(job);
}

Task<Result<ExportSession::Reply>> History::handle(ExportSession request, std::stop_token stop) {
  co_await forest_.recover_abandoned();
  const auto entered = co_await long_jobs_.enter(stop);
  if (!entered) co_return cancelled();
  const auto job = [&](sqlite::Database& database) { return history::export_session(database, request); };
  auto text = co_await store_.read_aside(job);
  if (!text) co_return failure(text.error());
  co_return ExportSession::Reply{std::move(*text)};
}

Task<Result<ReportUsage::Reply>> History::handle(ReportUsage query, std::stop_token stop) {
  co_await forest_.recover_abandoned();
  co_await resolve(query.workspace);
  const auto entered = co_await enter_digested(stop);
  if (!entered) co_return failure(entered.error());
  const auto job = [&](sqlite::Database& database) { return history::sum_usage(database, query); };
  co_return co_await store_.read_aside(job);
}

Task<Result<RenderReport::Reply>> History::handle(RenderReport query, std::stop_token stop) {
  co_await forest_.recover_abandoned();
  co_await resolve(query.workspace);
  const auto entered = co_await enter_digested(stop);
  if (!entered) co_return failure(entered.error());
  const auto job = [&](sqlite::Database& database) { return history::render_report(database, query); };
  auto html = co_await store_.read_aside(job);
  if (!html) co_return failure(html.error());
  co_return RenderReport::Reply{std::move(*html)};
}

// Once the tree is seized there is no way back, so this cannot be cancelled.
Task<Result<void>> History::handle(DeleteSession request, std::stop_token /*stop*/) {
  history::Removal removal(forest_, store_, data_);
  const auto seized = co_await removal.seize(std::move(request));
  if (!seized) co_return seized;
  const auto entered = co_await long_jobs_.enter(std::stop_token());
  co_return co_await removal.erase();
}

Task<Result<PruneSessions::Reply>> History::handle(PruneSessions request, std::stop_token stop) {
  co_await resolve(request.workspace);
  const auto entered = co_await long_jobs_.enter(stop);
  if (!entered) co_return cancelled();
  history::Removal removal(forest_, store_, data_);
  co_return co_await removal.prune(std::move(request), history::Removal::OpenTrees::go, stop);
}

Task<Result<Gate::Permit>> History::enter_digested(std::stop_token stop) {
  // Not the function itself, whose type would share a coroutine with other files: see cmake/Optimisation.cmake.
  const auto digest = [](sqlite::Database& database) { return history::digest_some(database); };
  auto entered = co_await long_jobs_.enter(stop);
  while (!stop.stop_requested()) {
    const auto more = co_await store_.write(digest);
    if (!more) co_return failure(more.error());
    if (!*more) co_return std::move(entered);
  }
  co_return cancelled();
}

Task<> History::keep_up(Environment env, std::stop_token stop) {
  const auto is_at_work = [](const auto& tree) { return tree->running_turns() > 0; };
  while (!stop.stop_requested()) {
    const auto tidied = co_await tidy(env, stop);
    if (!tidied) log::error("{}", tidied.error().message);
    do {
      co_await sleep_for(upkeep_interval, stop);
    } while (!stop.stop_requested() && std::ranges::any_of(forest_.open_trees(), is_at_work));
    co_await enter_digested(stop);  // A failure shows at the next query.
  }
}

Task<Result<void>> History::tidy(const Environment& env, std::stop_token stop) {
  const auto entered = co_await long_jobs_.enter(stop);
  if (!entered) co_return Result<void>();
  const auto load = [&] { return load_history_settings(env); };
  const auto settings = co_await loop::offload(load);
  history::Removal removal(forest_, store_, data_);
  // Faulty settings remove nothing, and the next prompt reports them.
  if (settings && settings->keep_days) {
    PruneSessions request{.unused_days = *settings->keep_days};
    const auto pruned = co_await removal.prune(std::move(request), history::Removal::OpenTrees::stay, stop);
    if (!pruned) co_return failure(pruned.error());
    if (pruned->deleted > 0) log::info("Deleted {} sessions, as history.keep_days asks", pruned->deleted);
  }
  co_return co_await removal.measure_files(measuring_interval);
}

}  // namespace subagentd
