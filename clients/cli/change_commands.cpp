// diff, undo and cancel.

#include <filesystem>

#include "cli/session_choice.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "protocol/messages/change_methods.hpp"

namespace subagentd::cli {

using namespace protocol;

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

    const auto text = undo_text(*reply, options.redo);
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
