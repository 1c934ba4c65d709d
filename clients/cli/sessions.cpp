#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/session_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t title_columns = 60;

std::string table_of(const std::vector<SessionInfo>& sessions, bool with_workspace) {
  using std::chrono::milliseconds;
  const auto now = std::chrono::floor<milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
  const auto row = [](auto id, auto status, auto agent, auto age, auto title) {
    return fmt::format("{:<20}  {:<13}  {:<12}  {:>8}  {}\n", id, status, agent, age, title);
  };
  auto table = row("SESSION", "STATUS", "AGENT", "AGO", "TITLE");
  for (const auto& session : sessions) {
    const auto where = with_workspace ? fmt::format("  ({})", one_line(session.workspace)) : "";
    table += row(session.session_id, name_of(session.status), fit(session.agent, 12),
                 duration_text(now - session.updated_ms),
                 (session.title.empty() ? "(no prompt)" : fit(session.title, title_columns)) + where);
  }
  return table;
}

}  // namespace

Outcome list_sessions(Host& host, const CommonOptions& common, const SessionsOptions& options) {
  ListSessions query{.limit = options.limit};
  query.parent_id = options.parent;
  if (!options.all_workspaces && !options.parent) query.workspace.emplace(".");
  const auto page = call_once(host, common, query);
  if (!page) return failure(page.error());

  if (!common.json && page->sessions.empty()) {
    complain(options.all_workspaces ? "There are no sessions."
                                    : "There are no sessions in this workspace. --all lists every one.");
    return ExitCode::success;
  }
  auto printed =
      succeed_with(common.json ? encode(*page).text + '\n' : table_of(page->sessions, options.all_workspaces));
  if (!common.json && page->next_cursor) complain("There are more. --limit shows them.");
  return printed;
}

}  // namespace subagentd::cli
