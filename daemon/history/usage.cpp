#include "history/usage.hpp"

#include <algorithm>
#include <set>

#include "history/calendar.hpp"
#include "protocol/text.hpp"
#include "store/session_table.hpp"
#include "store/store.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::int64_t default_days = 30;

constexpr auto runs_sought = R"(
  WITH RECURSIVE subtree (id) AS (SELECT ?3 UNION ALL SELECT sessions.id FROM sessions, subtree WHERE parent_id = subtree.id)
  SELECT agent, model, callers, started_ms, status, duration_ms,
         requests, input_tokens, output_tokens, cached_tokens, cost_usd, unpriced, context_growth, last_output
  FROM runs
  WHERE started_ms >= ?1
    AND (?2 IS NULL OR root_id IN (SELECT id FROM sessions WHERE workspace = ?2))
    AND (?3 IS NULL OR session_id IN subtree))";

struct Run {
  explicit Run(const sqlite::Rows& row)
      : agent(row.text(0)),
        model(row.text(1)),
        callers(row.text(2)),
        started_ms(row.integer(3)),
        status(row.text(4)),
        duration_ms(row.integer(5)),
        spent{row.integer(6),
              row.integer(7),
              row.integer(8),
              row.integer(9),
              row.integer(11) == 0 ? std::optional(row.real(10)) : std::nullopt,
              row.real(10)},
        context_growth(row.integer(12)),
        last_output(row.integer(13)) {}

  void add_to(UsageRow& sum) const {
    sum.own += spent;
    sum.duration_ms += duration_ms;
    if (!status.empty()) {
      ++sum.runs;
      ++sum.outcomes[std::string(status)];
    }
    if (callers.empty()) return;
    sum.kept_out_tokens += context_growth;
    sum.returned_tokens += last_output;
  }

  /// Each once, also where an agent delegated to its own kind.
  std::set<std::string_view> agents_that_answer_for_it() const {
    std::set agents{agent};
    for (auto rest = callers; !rest.empty();) agents.insert(text::take_until(rest, '\n'));
    return agents;
  }

  std::string_view agent;
  std::string_view model;
  std::string_view callers;
  std::int64_t started_ms;
  std::string_view status;
  std::int64_t duration_ms;
  Spending spent;
  std::int64_t context_growth;
  std::int64_t last_output;
};

using Groups = std::map<std::string, UsageRow>;

std::vector<UsageRow> by_name(Groups groups) {
  std::vector<UsageRow> rows;
  for (auto& [name, row] : groups) rows.emplace_back(std::move(row)).name = name;
  return rows;
}

std::vector<UsageRow> by_tokens(Groups groups) {
  auto rows = by_name(std::move(groups));
  std::ranges::stable_sort(rows, std::greater(), [](const UsageRow& row) { return row.own.tokens(); });
  return rows;
}

}  // namespace

Result<ReportUsage::Reply> sum_usage(sqlite::Database& database, const UsageQuery& query) {
  const auto days = query.days.value_or(default_days);
  if (days < 1 || days > max_days)
    return failure(ErrorCode::invalid_params, "\"days\" must be from 1 to {}.", max_days);
  if (query.session_id) {
    if (const auto found = session_table::find(database, *query.session_id); !found) return failure(found.error());
  }
  ReportUsage::Reply report{.total = {.name = "total", .own = {.cost_usd = 0}}, .stored_bytes = stored_bytes(database)};
  std::int64_t since_ms = 0;
  if (query.days || !query.session_id) report.first_day = day_of(since_ms = start_of_day(days - 1));

  Groups agents;
  Groups models;
  Groups dates;
  std::map<std::string, Spending> inclusive;
  for (auto rows = database.query(runs_sought, since_ms, query.workspace, query.session_id); rows.next();) {
    const Run run(rows);
    for (auto* sum : {&report.total, &agents[std::string(run.agent)], &models[std::string(run.model)],
                      &dates[day_of(run.started_ms)]})
      run.add_to(*sum);
    for (const auto agent : run.agents_that_answer_for_it()) inclusive[std::string(agent)] += run.spent;
  }
  for (auto& [agent, row] : agents) row.inclusive = inclusive[agent];
  report.by_agent = by_tokens(std::move(agents));
  report.by_model = by_tokens(std::move(models));
  report.by_day = by_name(std::move(dates));
  return report;
}

}  // namespace subagentd::history
