// diff, undo and cancel.

#include <filesystem>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/change_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

/// The one that was named, or else the workspace's latest.
Result<std::string> session_of(Connection& connection, const ChangeOptions& options) {
  if (options.session) return *options.session;
  const auto page = connection.call(ListSessions{.workspace = "."});
  if (!page) return failure(page.error());
  for (const auto& session : page->sessions) {
    if (session.status != SessionStatus::idle) return session.session_id;
  }
  return failure(ErrorCode::not_found, "There is no session in this workspace.");
}

Outcome with_session(Host& host, const CommonOptions& common, const ChangeOptions& options, const auto& act) {
  return Connection::open(host, common).and_then([&](const auto& connection) {
    return session_of(*connection, options).and_then([&](const std::string& id) -> Outcome {
      return act(*connection, id);
    });
  });
}

}  // namespace

Outcome show_diff(Host& host, const CommonOptions& common, const ChangeOptions& options) {
  return with_session(host, common, options, [&](Connection& connection, const std::string& id) -> Outcome {
    DiffSession request{{id}};
    do {
      const auto page = connection.call(request);
      if (!page) return failure(page.error());
      std::string text = common.json ? encode(*page).text + '\n' : "";
      for (const auto& file : page->files) text += common.json ? "" : file.diff;
      if (auto printed = print(text); !printed) return failure(printed.error());
      request.cursor = page->next_cursor;
    } while (request.cursor);
    return ExitCode::success;
  });
}

Outcome undo_changes(Host& host, const CommonOptions& common, const ChangeOptions& options) {
  return with_session(host, common, options, [&](Connection& connection, const std::string& id) -> Outcome {
    UndoSession request{{id}, std::nullopt, options.redo};
    if (!options.paths.empty()) request.paths.emplace();
    std::error_code ignored;
    for (const auto& path : options.paths) request.paths->push_back(std::filesystem::absolute(path, ignored));
    const auto reply = connection.call(request);
    if (!reply) return failure(reply.error());

    std::string text;
    for (const auto& path : reply->reverted)
      text += fmt::format("{} {}\n", options.redo ? "restored" : "reverted", one_line(path));
    for (const auto& path : reply->conflicts)
      text += fmt::format("conflict {} (changed since, and left as it is)\n", one_line(path));
    if (text.empty()) complain("There is nothing to undo. What commands changed is undone only with --path.");
    const auto printed = succeed_with(common.json ? encode(*reply).text + '\n' : text);
    return printed && !reply->conflicts.empty() ? ExitCode::failure : printed;
  });
}

Outcome cancel_session(Host& host, const CommonOptions& common, const ChangeOptions& options) {
  return with_session(host, common, options, [](Connection& connection, const std::string& id) {
    return connection.call(CancelSession{{id}}).map([](Empty) { return ExitCode::success; });
  });
}

}  // namespace subagentd::cli
