#include "history/report/pages.hpp"

#include <algorithm>

#include "base/ids.hpp"
#include "history/calendar.hpp"
#include "history/report/parts.hpp"
#include "history/session_log.hpp"
#include "history/usage.hpp"
#include "protocol/figures.hpp"
#include "store/session_table.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::size_t longest_text = 16 << 10;

Html document(std::string_view title, const Html& facts, const Html& body) {
  return Html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · subagentd</title>
<style>{1}</style></head>
<body><main><header><p class="brand">subagentd</p><h1>{0}</h1><p class="facts">{2}</p></header>
{3}
<footer>Made {4}, from the daemon's own record.</footer></main></body></html>
)",
              title, style_sheet(), facts, body, moment_text(now_ms()));
}

Html tile(std::string_view label, std::string_view value, std::string_view detail) {
  return Html("<div><dt>{}</dt><dd>{}</dd><dd>{}</dd></div>", label, value, detail);
}

Html tiles(const Html& first, const UsageRow& total) {
  const auto& spent = total.own;
  const bool partly_priced = !spent.cost_usd && spent.known_cost_usd > 0;
  return Html(
      R"(<dl class="tiles">{}{}{}{}{}</dl>)", first,
      tile("Tokens", count_text(spent.tokens()),
           fmt::format("{} in, {} out", count_text(spent.input_tokens), count_text(spent.output_tokens))),
      tile("Cache hits", cache_hits_text(spent), count_text(spent.cached_tokens) + " of the input"),
      tile("Cost", partly_priced ? dollars_text(spent.known_cost_usd) + " +" : cost_text(spent),
           spent.is_priced() ? counted(spent.requests, "request")
                             : fmt::format("{} price is unknown", partly_priced ? "and more whose" : "the models'")),
      tile("Kept out of parents", count_text(total.kept_out_tokens),
           fmt::format("tokens; {} came back", count_text(total.returned_tokens))));
}

Html tables(const ReportUsage::Reply& usage) {
  return Html("{}{}", usage_table("By agent", usage.by_agent), usage_table("By model", usage.by_model));
}

Html dashboard(const ReportUsage::Reply& usage, const UsageQuery& query) {
  const auto& total = usage.total;
  const auto today = day_of(now_ms());
  const Html facts("<span>{} to {}</span><span>{}</span><span>{} stored</span>", *usage.first_day, today,
                   query.workspace.value_or("all workspaces"), size_text(usage.stored_bytes));
  if (total.runs == 0)
    return document("Usage", facts, Html(R"(<p class="card empty">No agent ran in these days.</p>)"));
  const auto runs = Html("{}{}", tile("Runs", count_text(total.runs), outcomes_text(total)),
                         tile("Agent time", duration_text(total.duration_ms), mean_time_text(total) + " a run"));
  const std::vector latest_first(usage.by_day.rbegin(), usage.by_day.rend());
  return document("Usage", facts,
                  Html("{}{}{}{}", tiles(runs, total), daily_charts(usage.by_day, *usage.first_day, today),
                       tables(usage), usage_table("By day", latest_first)));
}

Result<Html> session_page(sqlite::Database& database, const SessionInfo& session, const ReportUsage::Reply& usage) {
  Transcript transcript(longest_text);
  Timeline timeline;
  const auto read = read_log(database, session, Depth::with_subagents, [&](const Event& event, std::string_view) {
    transcript.follow(event);
    timeline.follow(event);
    return Result<void>();
  });
  if (!read) return failure(read.error());
  timeline.finish(now_ms());

  const auto conversations = transcript.conversations();
  const Html facts(
      R"(<span class="status {0}">{0}</span><span>{1}</span><span>{2}</span><span>{3}</span><code>{4}</code>)",
      name_of(session.status), session.agent, session.workspace, moment_text(session.created_ms), session.session_id);
  const auto first =
      Html("{}{}",
           tile("Time", duration_text(timeline.length_ms()), duration_text(usage.total.duration_ms) + " of agent time"),
           tile("Subagents", count_text(std::ssize(conversations) - 1),
                fmt::format("{}: {}", counted(usage.total.runs, "run"), outcomes_text(usage.total))));
  return document(session.title.empty() ? "(no prompt)" : session.title, facts,
                  Html("{}{}{}", tiles(first, usage.total), lanes(conversations, timeline), tables(usage)));
}

}  // namespace

Result<std::string> render_report(sqlite::Database& database, const UsageQuery& query) {
  if (query.session_id && (query.days || query.workspace))
    return failure(ErrorCode::invalid_params, "A session's page shows all of it, so give no days and no workspace.");
  const auto usage = sum_usage(database, query);
  if (!usage) return failure(usage.error());
  if (!query.session_id) return dashboard(*usage, query).take();
  return session_table::find(database, *query.session_id)
      .and_then([&](const SessionInfo& session) { return session_page(database, session, *usage); })
      .map([](Html page) { return std::move(page).take(); });
}

}  // namespace subagentd::history
