#include "cli/tree_rows.hpp"

#include "cli/terminal.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;
using Node = AgentTree::Node;

constexpr auto spinner = names("⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏");

void collect(const Node& node, const std::string& indent, const ChildrenOf& children_of, std::vector<TreeRow>& rows) {
  const auto children = children_of(node);
  for (const auto* child : children) {
    const bool last = child == children.back();
    rows.push_back({indent + (last ? "└ " : "├ "), child});
    collect(*child, indent + (last ? "  " : "│ "), children_of, rows);
  }
}

std::optional<ToolStatus> outcome_of(const Node& node) {
  if (node.turns.empty() || node.is_running()) return std::nullopt;
  const auto status = node.turns.back().result->status;
  if (status == TurnStatus::completed) return ToolStatus::completed;
  return status == TurnStatus::cancelled ? ToolStatus::cancelled : ToolStatus::failed;
}

std::string_view activity_of(const TreeRow& row, TreeStyle style) {
  const auto written = text::trim(row.node->text);
  if (written.empty()) return row.node->activity;
  return style.for_chat && row.branch.empty() ? "writing" : written.substr(written.rfind('\n') + 1);
}

}  // namespace

std::vector<TreeRow> rows_of(const Node& top, const ChildrenOf& children_of) {
  std::vector<TreeRow> rows{{"", &top}};
  collect(top, "", children_of, rows);
  return rows;
}

std::string line_of(const TreeRow& row, TreeStyle style) {
  const auto& node = *row.node;
  const auto branch = fit(row.branch, style.columns / 2);
  const auto room = style.columns - std::min(style.columns, width_of(branch) + 3);
  const auto number = style.for_chat && node.number > 0 ? fmt::format("{} ", node.number) : "";
  const auto activity = activity_of(row, style);
  const auto spare = room - std::min(room, width_of(fit(activity, room)) + 2);
  const auto name = fit(number + node.name(), std::max(room * 3 / 5, spare));
  return fmt::format("{}{} {}  {}", paint(Colour::dim, branch), mark_of(outcome_of(node)), name,
                     paint(Colour::dim, fit(activity, room - std::min(room, width_of(name) + 2))));
}

Lines lines_of(std::vector<TreeRow> rows, std::size_t room, TreeStyle style) {
  const auto total = rows.size();
  auto excess = total - std::min(total, room);
  std::erase_if(rows, [&](const TreeRow& row) {
    const bool hidden = excess > 0 && !row.branch.empty() && outcome_of(*row.node) == ToolStatus::completed;
    if (hidden) --excess;
    return hidden;
  });
  rows.resize(std::min(rows.size(), room));

  Lines lines;
  for (const auto& row : rows) lines.push_back(line_of(row, style));
  if (rows.size() < total) lines.push_back(paint(Colour::dim, fmt::format("  and {} more", total - rows.size())));
  return lines;
}

std::string mark_of(std::optional<ToolStatus> status) {
  if (status == ToolStatus::completed) return paint(Colour::green, "✓");
  if (status) return paint(status == ToolStatus::cancelled ? Colour::yellow : Colour::red, "✗");
  const auto frame = std::chrono::steady_clock::now().time_since_epoch() / frame_time;
  return paint(Colour::cyan, spinner.at(static_cast<std::size_t>(frame) % spinner.size()));
}

}  // namespace subagentd::cli
