#pragma once

#include <cstdint>

#include "protocol/json/traits.hpp"

/// What the agents did, and what it cost.
namespace subagentd::protocol {

/// A sum of model requests.
struct Spending {
  static constexpr std::string_view schema_name = "Spending";
  std::int64_t requests = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::optional<double> cost_usd;
  double known_cost_usd = 0;

  std::int64_t tokens() const { return input_tokens + output_tokens; }
  bool is_priced() const { return cost_usd || requests == 0; }

  Spending& operator+=(const Spending& more) {
    known_cost_usd += more.known_cost_usd;
    cost_usd = is_priced() && more.is_priced() ? std::optional(known_cost_usd) : std::nullopt;
    requests += more.requests;
    input_tokens += more.input_tokens;
    output_tokens += more.output_tokens;
    cached_tokens += more.cached_tokens;
    return *this;
  }

  static void fields(auto& self, auto&& field) {
    field("requests", self.requests);
    field("inputTokens", self.input_tokens, "Cached ones included.");
    field("outputTokens", self.output_tokens);
    field("cachedTokens", self.cached_tokens);
    field("costUsd", self.cost_usd, "Absent if the price of any request is unknown.");
    field("knownCostUsd", self.known_cost_usd, "Of the requests whose price is known.");
  }
};

/// The runs of one agent, model or day. A run is a turn of a root or of a subagent.
struct UsageRow {
  static constexpr std::string_view schema_name = "UsageRow";
  std::string name;
  std::int64_t runs = 0;
  std::map<std::string, std::int64_t> outcomes;
  std::int64_t duration_ms = 0;
  Spending own;
  std::optional<Spending> inclusive;
  std::int64_t kept_out_tokens = 0;
  std::int64_t returned_tokens = 0;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("runs", self.runs);
    field("outcomes", self.outcomes, "How many runs have each status of a Result, or `running`.");
    field("durationMs", self.duration_ms, "The sum over the runs that have ended, also if they overlapped.");
    field("own", self.own);
    field("inclusive", self.inclusive, "For an agent: with all that it delegated, each request counted once.");
    field("keptOutTokens", self.kept_out_tokens, "What the delegated runs added to their contexts, not to a parent's.");
    field("returnedTokens", self.returned_tokens, "The final replies of those runs.");
  }
};

struct UsageQuery {
  std::optional<std::string> session_id;
  std::optional<std::string> workspace;
  std::optional<std::int64_t> days;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id, "Only this session and its descendants.");
    field("workspace", self.workspace, "Default: all.");
    field("days", self.days, "Today and the days before it, from 1 to 36500. Default: 30, or all for a session.");
  }
};

struct ReportUsage : UsageQuery {
  static constexpr std::string_view method = "usage/report";
  static constexpr std::string_view summary = "Sums runs, time, tokens and cost by agent, model and day.";
  struct Reply {
    std::optional<std::string> first_day;
    UsageRow total;
    std::vector<UsageRow> by_agent;
    std::vector<UsageRow> by_model;
    std::vector<UsageRow> by_day;
    std::int64_t stored_bytes = 0;

    static void fields(auto& self, auto&& field) {
      field("firstDay", self.first_day, "Where the period begins, as YYYY-MM-DD.");
      field("total", self.total);
      field("byAgent", self.by_agent, "Most tokens first.");
      field("byModel", self.by_model, "Most tokens first.");
      field("byDay", self.by_day, "Oldest first, in the daemon's time zone. Days with no run are left out.");
      field("storedBytes", self.stored_bytes, "What the whole history takes on disk.");
    }
  };
};

struct RenderReport : UsageQuery {
  static constexpr std::string_view method = "report/render";
  static constexpr std::string_view summary = "Gives a page about a session, or else the usage dashboard.";
  struct Reply {
    std::string html;
    static void fields(auto& self, auto&& field) { field("html", self.html, "Self-contained, with no script."); }
  };
};

}  // namespace subagentd::protocol
