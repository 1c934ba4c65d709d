#pragma once

#include <map>

#include "base/conversation.hpp"
#include "base/sync.hpp"
#include "protocol/messages/event.hpp"

namespace subagentd {

/// One conversation of one agent; a subagent is a session that has a parent. All that it knows comes from its events,
/// through `apply`, so a session that is loaded from the store is the one that was running.
struct Session {
  struct OpenTurn {
    protocol::TurnResult result;  ///< So far.
    std::int64_t started_ms = 0;
    /// Its place among the children of the parent's turn, if that waits for it.
    std::optional<std::size_t> place_in_parent;
  };

  struct Seen {
    std::string version;
    bool own_change = false;
  };

  std::string id;
  Session* parent = nullptr;
  std::vector<Session*> children;
  protocol::SessionStarted info;  ///< As it started, with later updates applied.

  std::vector<Message> history;
  std::vector<protocol::Prompt> queued;  ///< Prompts that came while it was busy.
  std::optional<OpenTurn> turn;
  std::vector<protocol::TurnResult> results;
  std::string last_model;
  std::int64_t last_event_ms = 0;
  std::map<std::string, Seen> files_seen;

  /// Not from the log: these belong to the turn that is running in this process.
  std::stop_source stop{std::nostopstate};
  Signal turn_ended;

  void apply(const protocol::Event& event);

  std::int64_t depth() const { return parent == nullptr ? 0 : parent->depth() + 1; }
  /// The agent of the running turn, else of the next.
  const std::string& agent() const { return turn ? turn->result.agent : info.agent; }
  /// Names from the root down.
  std::vector<std::string> agent_path() const;
  /// This session and all below it, parents first.
  std::vector<Session*> subtree();
};

}  // namespace subagentd
