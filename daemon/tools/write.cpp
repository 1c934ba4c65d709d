#include "tools/define.hpp"
#include "tools/file_change.hpp"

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
  Result<Rewritten> rewrite(const std::optional<std::string>& old, Quoting /*quoting*/) const override {
    return replace_whole(old ? std::string_view(*old) : "", content);
  }
  bool replaces_whole_file() const override { return true; }
};

}  // namespace

Tool write_tool() {
  return define<Write>("write", protocol::ToolKind::edit,
                       "Creates a file and its folders, or replaces it whole. To change part of one, use edit.");
}

}  // namespace subagentd::tools
