#include "tools/define.hpp"
#include "tools/ripgrep.hpp"

namespace subagentd::tools {
namespace {

constexpr std::int64_t max_matches = 200;

struct Grep final : Call {
  std::string pattern;
  std::optional<std::string> path;
  std::optional<std::string> glob;
  std::optional<std::int64_t> offset;

  static void fields(auto& self, auto&& field) {
    field("pattern", self.pattern, "A regular expression. Begin with (?i) to ignore case.");
    field("path", self.path, "The file or folder to search. Default: the workspace.");
    field("glob", self.glob, "Only the files that match this, such as *.py");
    field("offset", self.offset, Page::about_offset);
  }

  std::optional<std::string> target_path() const override { return path.value_or("."); }

  std::string title(const Place& place) const override {
    return fmt::format("Search {} for {}", place.shown, text::summary(pattern, longest_title_part));
  }

  Task<Result<Outcome>> run(const Context& context) override {
    const auto add = [](Page& page, std::string_view file, std::string_view line) {
      if (line.ends_with('\r')) line.remove_suffix(1);
      page.add(fmt::format("{}:{}", file, line));
    };
    // With --crlf, `$` matches in a Windows file too, but a pattern may not name the CR.
    const bool names_cr = std::ranges::any_of(names("\\r", "\\x0d", "\\x0D", "\r"),
                                              [&](auto each) { return text::contains(pattern, each); });
    const Search search{
        .arguments = {"--line-number", "--with-filename", "--no-heading", names_cr ? "--no-crlf" : "--crlf",
                      "--max-columns=400", "--max-columns-preview", "--regexp", pattern},
        .has_lines = true,
        .glob = glob,
        .if_none = "[No matches.]",
        .add = add};
    co_return co_await run_search(search, Page(offset, max_matches), context);
  }
};

}  // namespace

Tool grep_tool() {
  return define<Grep>("grep", protocol::ToolKind::search,
                      "Searches the text of files, and gives path:line:text. Skips secrets and what .gitignore names.");
}

}  // namespace subagentd::tools
