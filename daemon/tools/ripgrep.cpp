#include "tools/ripgrep.hpp"

#include <thread>

#include "base/glob.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"
#include "tools/limited_process.hpp"

namespace subagentd::tools {
namespace {

constexpr std::chrono::seconds time_limit{60};
constexpr int no_match_code = 1;

LimitedProcess::Options options_for(const Search& search, const Context& context) {
  std::vector<std::string> arguments{"rg",     "--no-config",      "--threads=1",  "--sort=path",
                                     "--null", "--no-require-git", "--glob=!.git", "--hidden"};
  arguments.insert(arguments.end(), search.arguments.begin(), search.arguments.end());
  arguments.insert(arguments.end(), {"--", context.place.absolute});
  return {{std::move(arguments), context.workspace.root(), context.env}, Process::Errors::apart, time_limit};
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

/// Takes the whole results off the front of `output`. A path ends with NUL, since it may hold a line end.
void add_results(std::string& output, const Search& search, const FileFilter& filter, const Context& context,
                 Page& page) {
  std::string_view rest = output;
  while (!page.is_full()) {
    const auto path_end = rest.find('\0');
    const auto end = search.has_lines ? rest.find('\n', path_end) : path_end;
    if (end == std::string_view::npos) break;
    const auto path = rest.substr(0, path_end);
    const auto shown = context.workspace.show(path);
    if (filter.keeps(path, shown)) search.add(page, shown, rest.substr(0, end).substr(std::min(path_end + 1, end)));
    rest.remove_prefix(end + 1);
  }
  output.erase(0, output.size() - rest.size());
}

}  // namespace

Task<Result<Outcome>> run_search(const Search& search, Page page, const Context& context) {
  static Gate gate(std::max(2U, std::thread::hardware_concurrency()));
  const auto filter = FileFilter::make(search, context);
  if (!filter) co_return failure(filter.error());
  const auto look = [&] { return files::status(context.place.absolute).kind; };
  const auto kind = co_await loop::offload(look);
  if (kind != files::Kind::file && kind != files::Kind::folder) {
    co_return failure(ErrorCode::not_found, "There is no file or folder {}.", context.place.shown);
  }

  const auto options = options_for(search, context);
  LimitedProcess process(context.stop);
  const auto started = co_await process.start(gate, options);
  if (!started) co_return failure(started.error());
  std::string output;
  while (!page.is_full()) {
    const auto bytes = co_await process.read();
    if (bytes.empty()) break;
    add_results(output += bytes, search, *filter, context, page);
  }
  const auto exit = co_await process.finish();

  if (context.stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  if (page.is_full() || exit.code == 0 || exit.code == no_match_code)
    co_return Outcome{.output = page.text(search.if_none)};
  const auto trouble = process.timed_out()
                           ? fmt::format("It was stopped after {} s. Give a narrower path.", time_limit.count())
                           : std::string(text::trim(exit.errors));
  if (page.is_empty()) co_return failure(ErrorCode::io_failed, "The search failed. {}", trouble);
  co_return Outcome{.output = fmt::format("{}[The search is incomplete. {}]", page.text(""), trouble)};
}

}  // namespace subagentd::tools
