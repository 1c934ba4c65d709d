#include "tools/define.hpp"
#include "tools/ripgrep.hpp"

namespace subagentd::tools {
namespace {

constexpr std::int64_t max_files = 500;

struct FindFiles final : Call {
  std::string pattern;
  std::optional<std::string> path;
  std::optional<std::int64_t> offset;

  static void fields(auto& self, auto&& field) {
    field("pattern", self.pattern, "Such as src/**/*.{c,h}. With no slash, it matches names in any folder.");
    field("path", self.path, "The folder to search. Default: the workspace.");
    field("offset", self.offset, Page::about_offset);
  }

  std::optional<std::string> target_path() const override { return path.value_or("."); }

  std::string title(const Place& place) const override {
    return fmt::format("Find {} in {}", text::summary(pattern, longest_title_part), place.shown);
  }

  Task<Result<Outcome>> run(const Context& context) override {
    const Search search{.arguments = {"--files"},
                        .glob = pattern,
                        .if_none = "[No file matches.]",
                        .add = [](Page& page, std::string_view file, std::string_view) { page.add(file); }};
    co_return co_await run_search(search, Page(offset, max_files), context);
  }
};

}  // namespace

Tool glob_tool() {
  return define<FindFiles>("glob", protocol::ToolKind::search, "Finds files by name. Skips what .gitignore names.");
}

}  // namespace subagentd::tools
