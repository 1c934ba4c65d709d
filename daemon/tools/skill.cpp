#include "tools/define.hpp"

namespace subagentd::tools {
namespace {

struct LoadSkill final : Call {
  std::string name;

  static void fields(auto& self, auto&& field) { field("name", self.name); }

  std::optional<std::string> subject() const override { return name; }
  std::string title(const Place& /*place*/) const override {
    return "Load skill " + text::summary(name, longest_title_part);
  }

  Task<Result<Outcome>> run(const Context& context) override { co_return context.host.load_skill(name).map(completed); }
};

}  // namespace

Tool skill_tool() {
  auto tool = define<LoadSkill>("skill", protocol::ToolKind::other,
                                "Gives a skill's instructions. Read the files that they name from its folder.");
  tool.needs = Tool::Need::skills;
  return tool;
}

}  // namespace subagentd::tools
