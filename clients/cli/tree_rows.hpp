#pragma once

#include <chrono>
#include <functional>

#include "cli/agent_tree.hpp"
#include "cli/live_area.hpp"

/// Draws a tree of agents, a line for each.
namespace subagentd::cli {

/// How often a tree with a running agent looks different.
inline constexpr std::chrono::milliseconds frame_time{80};

struct TreeRow {
  std::string branch;
  const AgentTree::Node* node = nullptr;
};

struct TreeStyle {
  std::size_t columns = 80;
  /// Subagents have numbers to be named by, and what the top one writes is shown elsewhere.
  bool for_chat = false;
};

using ChildrenOf = std::function<std::vector<const AgentTree::Node*>(const AgentTree::Node&)>;

/// `top` comes first. By default every descendant has a row.
std::vector<TreeRow> rows_of(const AgentTree::Node& top, const ChildrenOf& children_of = &AgentTree::Node::children);

std::string line_of(const TreeRow& row, TreeStyle style);

/// At most `room` rows, and then a line that counts the rest. Those that completed are the first to go.
Lines lines_of(std::vector<TreeRow> rows, std::size_t room, TreeStyle style);

/// One column: a spinner, or how it ended.
std::string mark_of(std::optional<protocol::ToolStatus> status);

}  // namespace subagentd::cli
