#include "cli/history_commands.hpp"
#include "cli/interaction.hpp"
#include "cli/session_choice.hpp"
#include "cli/terminal.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t title_columns = 60;
constexpr std::size_t excerpt_columns = 110;

std::string table_of(const std::vector<ListedSession>& sessions, bool with_workspace) {
  const auto row = [](auto id, auto status, auto agent, auto age, auto title) {
    return fmt::format("{:<20}  {:<13}  {:<12}  {:>8}  {}\n", id, status, agent, age, title);
  };
  auto table = row("SESSION", "STATUS", "AGENT", "AGO", "TITLE");
  for (const auto& session : sessions) {
    const auto where = with_workspace ? fmt::format("  ({})", one_line(session.workspace)) : "";
    table += row(session.session_id, name_of(session.status), fit(session.agent, 12), age_text(session.updated_ms),
                 (session.title.empty() ? "(no prompt)" : fit(session.title, title_columns)) + where);
    if (!session.match) continue;
    const auto& [found_in, excerpt] = *session.match;
    const auto line = found_in == session.session_id ? excerpt : fmt::format("{}: {}", found_in, excerpt);
    table += fmt::format("  {}\n", fit(line, excerpt_columns));
  }
  return table;
}

}  // namespace

Outcome list_sessions(Host& host, const CommonOptions& common, const SessionsOptions& options) {
  auto query = options.query;
  if (options.subagents) query.subagents = true;
  if (query.parent_id == "list") query.parent_id.reset();  // As in `agents list`.
  if (!options.all_workspaces && !query.parent_id) query.workspace.emplace(".");
  const auto page = call_once(host, common, query);
  if (!page) return failure(page.error());

  if (!common.json && page->sessions.empty()) {
    complain(fmt::format("There are no {}sessions{}", query.search || query.agent || query.status ? "such " : "",
                         query.workspace ? " in this workspace. --all looks in every one." : "."));
    return ExitCode::success;
  }
  auto printed =
      succeed_with(common.json ? encode(*page).text + '\n' : table_of(page->sessions, options.all_workspaces));
  if (!common.json && page->next_cursor) complain("There are more. --limit shows them.");
  return printed;
}

Outcome export_session(Host& host, const CommonOptions& common, const ChangeOptions& options, Subagents subagents) {
  return with_session(host, common, options, [&](Connection& connection, const std::string& id) {
    const auto format = common.json ? ExportFormat::json : ExportFormat::markdown;
    return connection.call(ExportSession{{id}, format, subagents == Subagents::included})
        .and_then([](const ExportSession::Reply& reply) { return succeed_with(reply.text); });
  });
}

Outcome delete_sessions(Host& host, const CommonOptions& common, const DeleteOptions& options) {
  return Connection::open(host, common).map([&](const auto& connection) {
    auto code = ExitCode::success;
    for (const auto& id : options.sessions) {
      const auto deleted = connection->call(DeleteSession{{id}, options.discard_unmerged});
      complain(deleted ? fmt::format("Deleted {}.", id) : deleted.error().message);
      if (!deleted) code = ExitCode::failure;
    }
    return code;
  });
}

Outcome prune_sessions(Host& host, const CommonOptions& common, const PruneOptions& options) {
  const auto connection = Connection::open(host, common);
  if (!connection) return failure(connection.error());
  PruneSessions request{.unused_days = options.days, .dry_run = !options.yes};
  if (!options.all_workspaces) request.workspace.emplace(".");
  auto reply = (*connection)->call(request);
  if (reply && !options.yes && reply->deleted > 0) {
    complain(fmt::format("Unused for {} in {}: {}.", counted(options.days, "day"),
                         options.all_workspaces ? "any workspace" : "this workspace",
                         counted(reply->deleted, "session")));
    if (auto agreed = confirm("Delete them for good?", "Nothing was deleted"); !agreed) return failure(agreed.error());
    request.dry_run = false;
    reply = (*connection)->call(request);
  }
  if (!reply) return failure(reply.error());
  if (common.json) return succeed_with(encode(*reply).text + '\n');
  std::string text;
  for (const auto& kept : reply->kept) text += fmt::format("Kept: {}\n", one_line(kept.reason));
  return succeed_with(fmt::format("{}Deleted {}. Stored sessions take {}.\n", text, counted(reply->deleted, "session"),
                                  size_text(reply->stored_bytes)));
}

}  // namespace subagentd::cli
