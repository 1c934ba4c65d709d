// diff, undo and cancel.

#include <filesystem>

#include "cli/changes.hpp"
#include "cli/session_choice.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"

namespace subagentd::cli {

using namespace protocol;

namespace {

void say_there_is_nothing(std::string_view to_do, const std::string& id, const ChangeOptions& options) {
  complain(fmt::format("There is nothing to {} in {}{}", to_do, id,
                       options.session ? "." : ", the latest session. `subagentd sessions` lists the earlier ones."));
}

}  // namespace

Result<void> for_each_diff_page(Connection& connection, DiffSession request,
                                const std::function<Result<void>(const DiffSession::Reply&)>& take) {
  do {
    const auto page = connection.call(request);
    if (auto taken = page.and_then(take); !taken) return taken;
    request.cursor = page->next_cursor;
  } while (request.cursor);
  return {};
}

std::vector<std::string> changed_otherwise(Connection& connection, const std::string& session_id) {
  std::vector<std::string> paths;
  DiffSession request{{session_id}};
  request.paths_only = true;
  std::ignore = for_each_diff_page(connection, request, [&](const DiffSession::Reply& page) {
    for (const auto& file : page.files) {
      if (!file.journalled) paths.push_back(file.path);
    }
    return Result<void>();
  });
  return paths;
}

Outcome show_diff(Host& host, const CommonOptions& common, const ChangeOptions& options) {
  return with_session(host, common, options, [&](Connection& connection, const std::string& id) -> Outcome {
    bool is_empty = !common.json;
    const auto shown = for_each_diff_page(connection, {{id}}, [&](const DiffSession::Reply& page) {
      std::string text = common.json ? encode(page).text + '\n' : "";
      for (const auto& file : page.files) text += common.json ? "" : file.diff;
      is_empty = is_empty && page.files.empty();
      return print(text);
    });
    if (shown && is_empty) say_there_is_nothing("show", id, options);
    return shown.map([] { return ExitCode::success; });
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
    if (text.empty()) say_there_is_nothing("undo", id, options);
    if (options.paths.empty() && !options.redo)
      print_error(
          labelled("changed by commands or by you, so undone only with --path", changed_otherwise(connection, id)));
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
