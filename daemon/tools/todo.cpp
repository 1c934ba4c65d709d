#include <algorithm>

#include "tools/define.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_items = 200;

struct Todo final : Call {
  std::vector<protocol::TodoItem> items;

  static void fields(auto& self, auto&& field) { field("items", self.items); }

  Result<void> check() const {
    if (items.size() > max_items) return failure(ErrorCode::too_large, "Give at most {} items.", max_items);
    return {};
  }

  std::string title(const Place& /*place*/) const override {
    const auto done = std::ranges::count(items, protocol::TodoStatus::completed, &protocol::TodoItem::status);
    return fmt::format("Plan: {} of {} done", done, items.size());
  }

  Task<Result<Outcome>> run(const Context& context) override {
    context.host.show_todo(items);
    co_return completed("The list is saved.");
  }
};

}  // namespace

Tool todo_tool() {
  return define<Todo>("todo", protocol::ToolKind::other,
                      "Replaces your plan, which the user sees. Only for work of several steps.");
}

}  // namespace subagentd::tools
