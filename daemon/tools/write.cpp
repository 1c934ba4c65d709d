#include "tools/define.hpp"
#include "tools/file_change.hpp"
#include "workspace/text_edit.hpp"

namespace subagentd::tools {
namespace {

struct Write final : FileChange {
  std::string content;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("content", self.content);
  }

  std::string title(const Place& place) const override { return "Write " + place.shown; }

 protected:
  Result<std::string> rewrite(const std::optional<std::string>& old) const override {
    return old ? in_style_of(*old, content) : content;
  }
  bool replaces_whole_file() const override { return true; }
};

}  // namespace

Tool write_tool() {
  return define<Write>("write", protocol::ToolKind::edit,
                       "Creates a file and its folders, or replaces it whole. To change part of one, use edit.");
}

}  // namespace subagentd::tools
