#pragma once

#include <map>

#include "protocol/messages/event.hpp"

namespace subagentd::cli {

/// What the events of one tree have said of each of its sessions. Nodes stay where they are while it lives.
class AgentTree {
 public:
  struct Call {
    std::string id;
    std::string title;
    std::optional<protocol::ToolStatus> status;
  };

  struct Turn {
    std::string prompt;
    std::vector<Call> calls;
    std::optional<protocol::TurnResult> result;  ///< Without its children.
  };

  struct Node {
    std::string id;
    std::size_t number = 0;         ///< In the order of starting. The root's is 0.
    protocol::SessionStarted info;  ///< With later updates applied.
    std::string last_model;
    std::vector<Turn> turns;
    std::string activity;
    std::string text;  ///< The end of what it is writing.
    std::vector<const Node*> children;

    bool is_running() const { return !turns.empty() && !turns.back().result; }
    /// Such as "explore: Find the callers".
    std::string name() const;
  };

  void apply(const protocol::Event& event);

  /// These two give null if there is none.
  const Node* find(const std::string& session_id) const;
  const Node* numbered(std::size_t number) const { return number < in_order_.size() ? in_order_[number] : nullptr; }
  std::size_t running_subagents() const;

 private:
  Node& node_of(const std::string& session_id);

  std::map<std::string, Node> nodes_;
  std::vector<const Node*> in_order_;
};

}  // namespace subagentd::cli
