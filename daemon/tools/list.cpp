#include "base/loop.hpp"
#include "platform/files.hpp"
#include "tools/define.hpp"
#include "tools/page.hpp"

namespace subagentd::tools {
namespace {

constexpr std::int64_t max_shown = 500;
constexpr std::size_t max_entries = 1'000'000;

std::string_view mark_of(files::Kind kind) {
  return kind == files::Kind::folder ? "/" : kind == files::Kind::link ? "@" : "";
}

struct List final : Call {
  std::optional<std::string> path;
  std::optional<std::int64_t> offset;

  static void fields(auto& self, auto&& field) {
    field("path", self.path, "Default: the workspace.");
    field("offset", self.offset, Page::about_offset);
  }

  std::optional<std::string> target_path() const override { return path.value_or("."); }
  std::string title(const Place& place) const override { return "List " + place.shown; }

  Task<Result<Outcome>> run(const Context& context) override {
    const auto job = [&] {
      return files::list(context.place.absolute, max_entries, files::Links::refuse).map([&](const auto& entries) {
        return completed(page_of(entries, context));
      });
    };
    co_return co_await loop::offload(job);
  }

 private:
  std::string page_of(const std::vector<files::Entry>& entries, const Context& context) const {
    Page page(offset, max_shown);
    bool withheld = false;
    for (const auto& [name, kind] : entries) {
      if (page.is_full()) break;
      if (context.may_read.allows(context.workspace.show(files::join(context.place.absolute, name)))) {
        page.add(name + std::string(mark_of(kind)));
      } else {
        withheld = true;
      }
    }
    // Else a model might take a file such as .env to be missing, and write over it.
    if (withheld) return "[Entries that you may not read are left out.]\n" + page.text("");
    return page.text("[The folder is empty.]");
  }
};

}  // namespace

Tool list_tool() {
  return define<List>("list", protocol::ToolKind::read, "Lists one folder. A folder's name ends in /, a link's in @.");
}

}  // namespace subagentd::tools
