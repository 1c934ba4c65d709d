#pragma once

#include <span>

#include "history/report/html.hpp"
#include "history/timeline.hpp"
#include "history/transcript.hpp"

/// What the pages are made of, a file for each.
namespace subagentd::history {

Html style_sheet();

/// Nothing for no rows.
Html usage_table(std::string_view heading, std::span<const protocol::UsageRow> rows);

/// Tokens, runs and cost. Days are YYYY-MM-DD.
Html daily_charts(std::span<const protocol::UsageRow> days, const std::string& first_day, const std::string& last_day);

/// A row of the timeline for each session, which opens into its steps.
Html lanes(std::span<const Conversation* const> sessions, const Timeline& timeline);

/// How much of its conversations a page has room for.
struct Room {
  static Room for_all(std::span<const Conversation* const> sessions);

  std::size_t entries = 0;  ///< Of each session.
  std::size_t text_bytes = 0;
};

Html steps(const Conversation& session, const Room& room);

}  // namespace subagentd::history
