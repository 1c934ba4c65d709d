#include "tools/define.hpp"
#include "tools/file_change.hpp"

namespace subagentd::tools {
namespace {

struct Edit final : FileChange {
  std::string old_text;
  std::string new_text;
  std::optional<bool> all;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("old", self.old_text, "Exact text that occurs once, without line numbers.");
    field("new", self.new_text);
    field("all", self.all, "Replace every occurrence.");
  }

  std::string title(const Place& place) const override { return "Edit " + place.shown; }

 protected:
  Result<Rewritten> rewrite(const std::optional<std::string>& content, Quoting quoting) const override {
    if (!content) return failure(ErrorCode::not_found, "There is no file {}. To create it, use write.", path);
    const auto occurrences = all.value_or(false) ? Occurrences::all : Occurrences::only_one;
    return replace_text(*content, {old_text, new_text, occurrences}, quoting);
  }
  bool replaces_whole_file() const override { return false; }
};

}  // namespace

Tool edit_tool() {
  auto tool = define<Edit>("edit", protocol::ToolKind::edit, "Replaces text in a file.");
  tool.betrays_target = true;
  return tool;
}

}  // namespace subagentd::tools
