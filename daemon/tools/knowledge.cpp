#include "tools/define.hpp"

namespace subagentd::tools {
namespace {

struct SearchKnowledge final : Call {
  std::string query;

  static void fields(auto& self, auto&& field) { field("query", self.query, "A few keywords."); }

  std::string title(const Place& /*place*/) const override {
    return "Look up " + text::summary(query, longest_title_part);
  }

  Task<Result<Outcome>> run(const Context& context) override {
    auto found = co_await context.host.search_knowledge(query);
    co_return std::move(found).map(completed);
  }
};

}  // namespace

Tool knowledge_tool() {
  auto tool = define<SearchKnowledge>(
      "knowledge", protocol::ToolKind::other,
      "Searches your own knowledge base, and gives the best passages with their files and lines.");
  tool.needs = Tool::Need::knowledge;
  return tool;
}

}  // namespace subagentd::tools
