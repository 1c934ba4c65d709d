#include "tools/ripgrep.hpp"

#include <thread>

#include "base/glob.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "platform/run.hpp"
#include "protocol/text.hpp"
#include "tools/limited_process.hpp"

namespace subagentd::tools {
namespace {

constexpr std::chrono::seconds time_limit{60};
constexpr int no_match_code = 1;

struct Ending {
  Process::Exit exit;
  bool timed_out = false;

  bool found_nothing() const { return exit.code == no_match_code; }
};

/// Runs ripgrep on the call's place, and hands its output to `take` for as long as that wants more.
Task<Result<Ending>> scan(std::vector<std::string> arguments, const std::function<bool(std::string_view)>& take,
                          const Context& context) {
  static ProcessGate gate(std::max(2U, std::thread::hardware_concurrency()));
  arguments.insert(arguments.end(), {"--threads=1", "--sort=path", "--", context.place.absolute});
  const LimitedProcess::Options options{
      ripgrep(std::move(arguments), context.place.absolute, context.workspace, context.env), Process::Errors::apart,
      time_limit};
  LimitedProcess process(context);
  const auto started = co_await process.start(gate, options);
  if (!started) co_return failure(started.error());
  for (bool wants_more = true; wants_more;) {
    const auto bytes = co_await process.read();
    wants_more = !bytes.empty() && take(bytes);
  }
  auto exit = co_await process.finish();
  co_return Ending{std::move(exit), process.timed_out()};
}

/// As in a virtualenv, or under a home folder whose .gitignore is `*`. Whoever names such a folder means its files.
Task<bool> ignores_every_file(const Context& context) {
  const std::function<bool(std::string_view)> drop = [](std::string_view) { return false; };
  std::vector<std::string> arguments{"--files", "--quiet"};
  const auto listing = co_await scan(std::move(arguments), drop, context);
  co_return listing && listing->found_nothing();
}

/// Not by ripgrep's own --glob, which brings back the ignored files that it matches.
class FileFilter {
 public:
  static Result<FileFilter> make(const Search& search, const Context& context) {
    FileFilter filter;
    if (!search.glob) return filter;
    const auto pattern = context.workspace.show(*search.glob);
    if (pattern.starts_with('/') || pattern.starts_with("../")) {
      return failure(ErrorCode::invalid_params, "The pattern must be relative. Give the folder to search as \"path\".");
    }
    auto glob = Glob::parse(pattern);
    if (!glob) return failure(glob.error());
    filter.glob_ = std::move(*glob);
    filter.folder_.emplace(context.place.absolute);
    return filter;
  }

  /// Models write patterns from the folder that is searched, and from the workspace too.
  bool keeps(std::string_view absolute, std::string_view shown) const {
    if (!glob_ || !folder_) return true;
    const auto within_folder = folder_->show(absolute);
    return glob_->matches(within_folder) || (shown != within_folder && glob_->matches(shown));
  }

 private:
  std::optional<Glob> glob_;
  std::optional<Workspace> folder_;
};

/// Reads ripgrep's output. What it says of a file that may not be read leaves no trace, not even in a count: that
/// would spell the file out, a guess at a time.
class Results {
 public:
  Results(const Search& search, const FileFilter& filter, const Context& context, Page& page)
      : search_(search), filter_(filter), context_(context), page_(page) {
    turn_to(context.place.absolute);
  }

  void add(std::string_view bytes) {
    std::string_view rest = unread_ += bytes;
    while (!page_.is_full() && (take_binary_notice(rest) || take_result(rest))) {
    }
    unread_.erase(0, unread_.size() - rest.size());
  }

 private:
  /// A path ends with NUL, since it may hold a line end.
  bool take_result(std::string_view& rest) {
    const auto path_end = rest.find('\0');
    const auto end = search_.has_lines ? rest.find('\n', path_end) : path_end;
    if (end == std::string_view::npos) return false;
    if (const auto path = rest.substr(0, path_end); path != path_) turn_to(path);
    if (is_kept_) search_.add(page_, shown(), rest.substr(0, end).substr(std::min(path_end + 1, end)));
    rest.remove_prefix(end + 1);
    return true;
  }

  /// These lines have no NUL. They follow a match in the same file, or are about the one file that was named.
  bool take_binary_notice(std::string_view& rest) {
    if (!search_.has_lines || !rest.starts_with(path_)) return false;
    const auto notice = rest.substr(path_.size());
    if (!notice.starts_with(": binary file matches") && !notice.starts_with(": WARNING: stopped")) return false;
    const auto end = notice.find('\n');
    if (end == std::string_view::npos) return false;
    if (is_kept_) search_.add(page_, shown(), " [The file is binary, and matches. No more of it is shown.]");
    rest = notice.substr(end + 1);
    return true;
  }

  void turn_to(std::string_view path) {
    path_ = path;
    // Should ripgrep ever print a notice of another form, it would show up here as part of the next path.
    const bool is_a_path = path.find('\n') == std::string_view::npos || path.find(": ") == std::string_view::npos;
    is_kept_ = is_a_path && filter_.keeps(path, shown()) && context_.may_read.allows(shown());
  }

  std::string_view shown() const { return context_.workspace.show(path_); }

  const Search& search_;
  const FileFilter& filter_;
  const Context& context_;
  Page& page_;
  std::string unread_;
  std::string path_;
  bool is_kept_ = false;
};

/// ripgrep follows a link only in the path that it is given, so that path is checked before it runs, and after.
Task<Result<void>> check_place(const Place& place) {
  const auto look = [&] { return files::status(place.absolute, files::Links::refuse); };
  const auto status = co_await loop::offload(look);
  if (!status && status.error().code != ErrorCode::not_found) co_return failure(status.error());
  if (status && status->kind != files::Kind::special) co_return Result<void>();
  co_return failure(ErrorCode::not_found, "There is no file or folder {}.", place.shown);
}

Result<Outcome> outcome_of(const Search& search, const Page& page, const Ending& ending) {
  const auto& [exit, timed_out] = ending;
  const auto text = page.text(search.if_none);
  if (page.is_full() || exit.code == 0 || exit.code == no_match_code) return Outcome{.output = text};
  const auto complaint = text::trim(exit.errors);
  if (!complaint.empty() && page.is_empty()) return failure(ErrorCode::io_failed, "The search failed. {}", complaint);
  const auto trouble = timed_out ? fmt::format("It was stopped after {} s. Give a narrower path.", time_limit.count())
                                 : "Some files or folders could not be read.";
  return Outcome{.output = fmt::format("{}[The search is incomplete. {}]", text, trouble)};
}

}  // namespace

Command ripgrep(std::vector<std::string> arguments, const std::string& searched, const Workspace& workspace,
                const Environment& env) {
  // Its complaints would name files that may not be read, and quote lines of ignore files.
  arguments.insert(arguments.begin(), {"rg", "--no-config", "--null", "--glob=!.git", "--hidden", "--no-messages",
                                       "--no-ignore-messages"});
  // Not in a repository, where from version 14 on it would bring in the .gitignore files above that.
  if (!locations::repository_top(searched)) arguments.insert(arguments.begin() + 1, "--no-require-git");
  return {std::move(arguments), workspace.root(), with_system_path_first(env)};
}

Task<Result<Outcome>> run_search(const Search& search, Page page, const Context& context) {
  const auto filter = FileFilter::make(search, context);
  if (!filter) co_return failure(filter.error());
  const auto before = co_await check_place(context.place);
  if (!before) co_return failure(before.error());

  Results results(search, *filter, context, page);
  const std::function<bool(std::string_view)> take = [&](std::string_view bytes) {
    results.add(bytes);
    return !page.is_full();
  };
  auto ending = co_await scan(search.arguments, take, context);
  bool is_all_ignored = false;
  if (ending && ending->found_nothing()) is_all_ignored = co_await ignores_every_file(context);
  if (is_all_ignored) {
    auto arguments = search.arguments;
    arguments.emplace_back("--no-ignore-vcs");
    ending = co_await scan(std::move(arguments), take, context);
  }
  if (!ending) co_return failure(ending.error());

  if (context.stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  const auto after = co_await check_place(context.place);
  if (!after) co_return failure(after.error());
  co_return outcome_of(search, page, *ending);
}

}  // namespace subagentd::tools
