#include <algorithm>
#include <set>

#include "cli/chat/menu.hpp"
#include "cli/tree_rows.hpp"

namespace subagentd::cli::chat {
namespace {

using Node = AgentTree::Node;

constexpr std::string_view hints = "Enter open · ←→ fold · s stop · d diff · u undo · Esc close";

std::optional<std::string_view> command_for(const Key& key) {
  if (key == keys::enter) return "/open";
  if (!key.is_text) return std::nullopt;
  if (key.bytes == "s") return "/stop";
  if (key.bytes == "d") return "/diff";
  if (key.bytes == "u") return "/undo";
  return std::nullopt;
}

class TreeBrowser final : public Menu {
 public:
  TreeBrowser(const Node& top, Action run) : top_(top), run_(std::move(run)) {}

  bool take(const Key& key) override {
    const auto rows = shown_rows();
    if (const auto place = moved(place_in(rows), rows.size(), key)) selected_ = rows[*place].node;
    if (key == keys::left && !selected_->children.empty()) folded_.insert(selected_);
    if (key == keys::right) folded_.erase(selected_);
    if (const auto command = command_for(key)) run_(fmt::format("{} {}", *command, selected_->number));
    return key != keys::subagents && key.bytes != "q";
  }

  Frame frame(ScreenSize room) const override {
    const auto rows = shown_rows();
    // Half of the screen is left for what its commands print.
    auto lines = list_lines(place_in(rows), rows.size(), (room.rows + 1) / 2, [&](std::size_t index) {
      const auto* node = rows[index].node;
      const auto hidden = folded_.contains(node) ? fmt::format(" +{}", rows_of(*node).size() - 1) : "";
      return line_of(rows[index], {room.columns - 2 - hidden.size(), true}) + hidden;
    });
    const auto last = fit(hints, room.columns - 1);
    lines.push_back(paint(Colour::dim, last));
    const Frame::Place cursor{lines.size() - 1, width_of(last)};
    return {std::move(lines), cursor};
  }

 private:
  std::vector<TreeRow> shown_rows() const {
    return rows_of(
        top_, [&](const Node& node) { return folded_.contains(&node) ? decltype(node.children)() : node.children; });
  }

  std::size_t place_in(const std::vector<TreeRow>& rows) const {
    return static_cast<std::size_t>(std::ranges::find(rows, selected_, &TreeRow::node) - rows.begin());
  }

  const Node& top_;
  Action run_;
  /// Not a place in the list, which moves as subagents start.
  const Node* selected_ = top_.children.empty() ? &top_ : top_.children.front();
  std::set<const Node*> folded_;
};

}  // namespace

std::unique_ptr<Menu> make_tree_browser(const Node& top, Menu::Action run) {
  return std::make_unique<TreeBrowser>(top, std::move(run));
}

}  // namespace subagentd::cli::chat
