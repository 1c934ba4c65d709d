#include <algorithm>

#include "history/report/parts.hpp"
#include "protocol/figures.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

Html share_bar(std::int64_t part, std::int64_t largest) {
  return Html(R"(<svg class="share" viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">)"
              R"(<rect class="input" width="{}" height="1"/></svg>)",
              100, largest == 0 ? 0 : part * 100 / largest);
}

Html outcomes(const UsageRow& row) {
  Html html;
  for (const auto& [status, runs] : row.outcomes)
    html.add(R"(<span class="dot {0}" title="{1} {0}">{1}</span>)", status, runs);
  return html;
}

}  // namespace

Html usage_table(std::string_view heading, std::span<const UsageRow> rows) {
  if (rows.empty()) return {};
  const auto tokens = [](const UsageRow& row) { return row.own.tokens(); };
  const auto largest = tokens(*std::ranges::max_element(rows, {}, tokens));
  Html html(R"(<section class="card"><h2>{}</h2><div class="scrolls"><table><thead><tr><th>Name<th>Runs<th>Outcomes)"
            R"(<th>Mean time<th colspan="2">Tokens<th>Cache hits<th>Kept out<th>Cost{}</thead><tbody>)",
            heading, rows[0].inclusive ? Html("<th>With subagents") : Html());
  for (const auto& row : rows) {
    html.add(R"(<tr><th scope="row">{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{})", row.name, row.runs,
             outcomes(row), mean_time_text(row), share_bar(tokens(row), largest), count_text(tokens(row)),
             cache_hits_text(row.own), count_text(row.kept_out_tokens), cost_text(row.own));
    if (row.inclusive) html.add("<td>{}", cost_text(*row.inclusive));
  }
  return html.add("</tbody></table></div></section>\n");
}

}  // namespace subagentd::history
