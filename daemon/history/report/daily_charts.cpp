#include <algorithm>
#include <charconv>
#include <chrono>
#include <numeric>

#include "history/report/parts.hpp"
#include "protocol/figures.hpp"
#include "protocol/text.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr double chart_height = 100;
constexpr double thinnest_shade = 5;  ///< Over the tallest bar, it rises above the chart.

/// Stacked bars, one for each day.
struct Chart {
  struct Series {
    std::string_view label;
    std::string_view style;
    double (*value)(const UsageRow& day);
  };

  std::string_view heading;
  std::vector<Series> series;  ///< From the bottom up.
  std::string (*scale_text)(double value);
  std::string (*day_text)(const UsageRow& day);
  bool needs_prices =
      false;  ///< A day with an unknown price is shaded up to the top, so that it does not read as zero.
};

std::int64_t number_of(std::string_view day) {
  const auto take = [&] {
    const auto digits = text::take_until(day, '-');
    int number = 0;
    std::from_chars(digits.begin(), digits.end(), number);
    return number;
  };
  const std::array parts{take(), take(), take()};
  return std::chrono::sys_days(std::chrono::year(parts[0]) / parts[1] / parts[2]).time_since_epoch().count();
}

double runs_with(const UsageRow& day, const std::string& status) {
  return day.outcomes.contains(status) ? static_cast<double>(day.outcomes.at(status)) : 0;
}

std::string whole_text(double value) { return count_text(static_cast<std::int64_t>(value)); }

Chart tokens_chart() {
  return {"Tokens",
          {{"cached", "cached", [](const UsageRow& day) { return static_cast<double>(day.own.cached_tokens); }},
           {"input", "input",
            [](const UsageRow& day) { return static_cast<double>(day.own.input_tokens - day.own.cached_tokens); }},
           {"output", "output", [](const UsageRow& day) { return static_cast<double>(day.own.output_tokens); }}},
          whole_text,
          [](const UsageRow& day) {
            return fmt::format("{} tokens, {} cache hits", count_text(day.own.tokens()), cache_hits_text(day.own));
          }};
}

Chart runs_chart() {
  return {"Runs",
          {{"completed", "completed", [](const UsageRow& day) { return runs_with(day, "completed"); }},
           {"failed", "failed", [](const UsageRow& day) { return runs_with(day, "failed"); }},
           {"other", "cancelled",
            [](const UsageRow& day) {
              return static_cast<double>(day.runs) - runs_with(day, "completed") - runs_with(day, "failed");
            }}},
          whole_text,
          outcomes_text};
}

Chart cost_chart() {
  return {"Cost",
          {{"known", "cost", [](const UsageRow& day) { return day.own.known_cost_usd; }}},
          dollars_text,
          [](const UsageRow& day) { return cost_text(day.own); },
          true};
}

Html draw(const Chart& chart, std::span<const UsageRow> days, const std::string& first_day,
          const std::string& last_day) {
  const auto height_of = [&](const UsageRow& day) {
    return std::accumulate(chart.series.begin(), chart.series.end(), 0.0,
                           [&](double sum, const Chart::Series& series) { return sum + series.value(day); });
  };
  const auto tallest = height_of(*std::ranges::max_element(days, {}, height_of));
  Html html(R"(<section class="card"><h2>{}</h2>)", chart.heading);
  if (tallest <= 0) return html.add(R"(<p class="empty">{}</p></section>)", "None is known.");

  html.add(R"(<p class="legend">)");
  for (const auto& series : chart.series) html.add(R"(<span class="dot {}">{}</span>)", series.style, series.label);
  if (chart.needs_prices) html.add(R"(<span class="dot unknown">unknown</span>)");
  html.add(R"(</p><p class="scale">{}</p><svg class="chart" viewBox="0 0 {} {}" preserveAspectRatio="none" role="img")"
           R"( aria-label="{} by day">)",
           chart.scale_text(tallest), number_of(last_day) - number_of(first_day) + 1, chart_height, chart.heading);
  for (const auto& day : days) {
    html.add("<g><title>{}: {}</title>", day.name, chart.day_text(day));
    auto top = chart_height;
    const auto stack = [&](std::string_view style, double height) {
      if (height <= 0) return;
      html.add(R"(<rect class="{}" x="{}.12" width=".76" y="{:.2f}" height="{:.2f}"/>)", style,
               number_of(day.name) - number_of(first_day), top -= height, height);
    };
    for (const auto& series : chart.series) stack(series.style, series.value(day) / tallest * chart_height);
    if (chart.needs_prices && !day.own.is_priced()) stack("unknown", std::max(top, thinnest_shade));
    html.add("</g>");
  }
  return html.add(R"(</svg><p class="axis"><span>{}</span><span>{}</span></p></section>)", first_day, last_day);
}

}  // namespace

Html daily_charts(std::span<const UsageRow> days, const std::string& first_day, const std::string& last_day) {
  Html charts;
  for (const auto& chart : {tokens_chart(), runs_chart(), cost_chart()})
    charts.add("{}\n", draw(chart, days, first_day, last_day));
  return Html(R"(<div class="charts">{}</div>)", charts);
}

}  // namespace subagentd::history
