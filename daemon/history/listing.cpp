#include "history/listing.hpp"

#include <charconv>

#include "history/search.hpp"
#include "protocol/text.hpp"
#include "store/session_table.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::int64_t default_page = 50;
constexpr std::int64_t largest_page = 1000;

/// As text, "TIME/ID" of the last session given.
struct Cursor {
  std::int64_t updated_ms = INT64_MAX;
  std::string_view session_id;
};

Result<Cursor> cursor_of(const ListSessions& query) {
  Cursor cursor;
  if (!query.cursor) return cursor;
  cursor.session_id = *query.cursor;
  const auto digits = text::take_until(cursor.session_id, '/');
  if (std::from_chars(digits.begin(), digits.end(), cursor.updated_ms).ec != std::errc() || cursor.session_id.empty())
    return failure(ErrorCode::invalid_params, "\"cursor\" must be the nextCursor of an earlier page.");
  return cursor;
}

// Two statements, so that the usual one can walk an index and stop at the end of the page.
constexpr auto of_one_parent = R"(
  SELECT * FROM sessions
  WHERE parent_id = ifnull(?1, '') AND (updated_ms, id) < (?2, ?3) AND workspace = ifnull(?4, workspace)
    AND agent = ifnull(?5, agent) COLLATE NOCASE AND status = ifnull(?6, status)
  ORDER BY updated_ms DESC, id DESC)";
constexpr auto of_any_depth = R"(
  SELECT * FROM sessions
  WHERE (updated_ms, id) < (?2, ?3) AND workspace = ifnull(?4, workspace)
    AND agent = ifnull(?5, agent) COLLATE NOCASE AND status = ifnull(?6, status)
  ORDER BY updated_ms DESC, id DESC)";

}  // namespace

Result<ListSessions::Reply> list_sessions(sqlite::Database& database, const ListSessions& query) {
  const auto limit = query.limit.value_or(default_page);
  if (limit < 1 || limit > largest_page)
    return failure(ErrorCode::invalid_params, "\"limit\" must be from 1 to {}.", largest_page);
  const auto cursor = cursor_of(query);
  if (!cursor) return failure(cursor.error());
  const auto search = Search::parse(query.search.value_or(""));
  if (!search) return failure(search.error());

  const bool any_depth = !query.parent_id && query.subagents.value_or(false);
  const bool as_whole_trees = !query.parent_id && !any_depth;
  const auto status = query.status ? std::optional(name_of(*query.status)) : std::nullopt;
  auto rows = database.query(any_depth ? of_any_depth : of_one_parent, query.parent_id, cursor->updated_ms,
                             cursor->session_id, query.workspace, query.agent, status);
  ListSessions::Reply page;
  while (!page.next_cursor && rows.next()) {
    ListedSession session{session_table::info_of(rows)};
    if (!search->is_empty()) {
      const auto only = as_whole_trees ? std::nullopt : std::optional<std::string_view>(session.session_id);
      session.match = search->find(database, session.root_id, only);
      if (!session.match) continue;
    }
    if (std::ssize(page.sessions) < limit) {
      page.sessions.push_back(std::move(session));
    } else {
      page.next_cursor = fmt::format("{}/{}", page.sessions.back().updated_ms, page.sessions.back().session_id);
    }
  }
  return page;
}

}  // namespace subagentd::history
