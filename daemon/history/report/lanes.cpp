#include <algorithm>

#include "history/report/parts.hpp"
#include "protocol/figures.hpp"

namespace subagentd::history {
namespace {

constexpr std::int64_t columns = 1000;
constexpr std::int64_t deepest_indent = 5;
constexpr std::int64_t axis_parts = 4;
constexpr auto activities = names_of(Activity());
constexpr auto activity_labels = names("queued", "model", "tools", "waiting for you", "waiting for subagents");

/// One path for each activity. Spans too short for a column add nothing, so its size does not grow with the steps.
Html bar(const std::vector<Span>& spans, std::int64_t length_ms) {
  const auto column_of = [&](std::int64_t time_ms) { return time_ms * columns / std::max<std::int64_t>(length_ms, 1); };
  std::array<std::string, activities.size()> paths;
  std::array<std::int64_t, activities.size()> total_ms{};
  const auto draw = [&](const Span& span, std::int64_t width) {
    paths.at(static_cast<std::size_t>(span.activity)) +=
        fmt::format("M{0} 0h{1}v1h-{1}z", column_of(span.from_ms), width);
  };
  // Even the briefest session leaves a mark, under whatever follows.
  if (!spans.empty() && column_of(spans.back().to_ms) == column_of(spans.front().from_ms)) draw(spans.front(), 1);
  for (const auto& span : spans) {
    total_ms.at(static_cast<std::size_t>(span.activity)) += span.to_ms - span.from_ms;
    if (const auto width = column_of(span.to_ms) - column_of(span.from_ms); width > 0) draw(span, width);
  }
  Html html(R"(<svg class="bar" viewBox="0 0 {} 1" preserveAspectRatio="none">)", columns);
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (paths[index].empty()) continue;
    html.add(R"(<path class="{}" d="{}"><title>{}: {}</title></path>)", activities[index], paths[index],
             activity_labels[index], duration_text(total_ms[index]));
  }
  return html.add("</svg>");
}

Html about(const Conversation& session) {
  const auto& info = session.info;
  Html html(R"(<p class="facts"><span class="status {0}">{0}</span><code>{1}</code><span>{2}, {3} cache hits</span>)",
            session.status, session.session_id, counted(session.own.requests, "request"), cache_hits_text(session.own));
  if (session.inclusive.requests > session.own.requests) {
    html.add("<span>with its subagents: {} tokens, {}</span>", count_text(session.inclusive.tokens()),
             cost_text(session.inclusive));
  }
  if (info.parent_id)
    html.add("<span>chosen by {}</span>", info.invocation == protocol::Invocation::manual ? "you" : "the model");
  if (info.reason && info.reason != info.title) html.add("<span>{}</span>", *info.reason);
  return html.add("</p>");
}

Html heading(std::int64_t length_ms) {
  Html html(R"(<h2>Timeline</h2><p class="legend">)");
  for (std::size_t index = 0; index < activities.size(); ++index)
    html.add(R"(<span class="dot {}">{}</span>)", activities[index], activity_labels[index]);
  html.add(R"(</p><div class="row head"><span>Session</span><span class="axis"><span>0</span>)");
  for (std::int64_t part = 1; part <= axis_parts; ++part)
    html.add("<span>{}</span>", duration_text(length_ms * part / axis_parts));
  return html.add("</span><span>Time</span><span>Tokens</span><span>Cost</span></div>\n");
}

}  // namespace

Html lanes(std::span<const Conversation* const> sessions, const Timeline& timeline) {
  const auto room = Room::for_all(sessions);
  Html html(R"(<section class="card timeline">{})", heading(timeline.length_ms()));
  for (const auto* session : sessions) {
    html.add(R"(<details class="lane"{}><summary class="row"><span class="who depth{}" title="{}">)",
             sessions.size() == 1 ? " open" : "", std::min(session->depth, deepest_indent),
             session->info.title.value_or(""));
    html.add(R"(<b class="dot {0}" title="{0}">{1}</b> {2}</span>)", session->status, session->info.agent,
             session->info.title.value_or(""));
    html.add("{}<span>{}</span><span>{}</span><span>{}</span></summary>",
             bar(timeline.spans_of(session->session_id), timeline.length_ms()),
             session->status == "running" ? "running" : duration_text(session->duration_ms),
             count_text(session->own.tokens()), cost_text(session->own));
    html.add("<div class=\"steps\">{}{}</div></details>\n", about(*session), steps(*session, room));
  }
  return html.add("</section>\n");
}

}  // namespace subagentd::history
