#pragma once

#include <map>
#include <set>

#include "base/conversation.hpp"
#include "base/sync.hpp"
#include "protocol/messages/event.hpp"

namespace subagentd {

/// One conversation of one agent; a subagent is a session that has a parent. All that it knows comes from its events,
/// through `apply`, so a session that is loaded from the store is the one that was running.
struct Session {
  /// A child's turn that this session's turn has started.
  struct Delegated {
    std::string call_id;
    bool awaits_message = false;  ///< It runs in the background, and its result has not been passed on.
  };

  struct RunningCall {
    std::string id;
    std::string title;
  };

  struct OpenTurn {
    protocol::TurnResult result;  ///< So far.
    std::int64_t started_ms = 0;
    /// Its place among the children of the parent's turn, if that waits for it.
    std::optional<std::size_t> place_in_parent;
    std::vector<Delegated> delegated;        ///< One for each of the result's children.
    std::string prompt;                      ///< As the model was given it.
    std::string user_text;                   ///< All that the user has written in this turn.
    std::vector<RunningCall> running_calls;  ///< Apart from those that delegate.
    protocol::RequestState request = protocol::RequestState::sending;
  };

  /// How much of the model's window the history takes.
  struct Context {
    std::int64_t tokens = 0;       ///< By the provider's last count.
    std::int64_t bytes_since = 0;  ///< Added after that.
    std::optional<std::int64_t> window;
    bool just_compacted = false;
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
  std::vector<protocol::MessageQueued> queued;  ///< Messages that came while it was busy.
  std::optional<OpenTurn> turn;
  std::vector<protocol::TurnResult> results;
  std::string last_model;
  std::int64_t last_event_ms = 0;
  std::map<std::string, Seen> files_seen;
  std::set<std::string> rule_files_given;
  std::set<std::uint64_t> notices_given;  ///< By their hashes.
  std::vector<protocol::TodoItem> todo;
  Context context;
  std::optional<protocol::WorktreeOpened> worktree;

  /// Not from the log: these belong to the turn that is running in this process.
  std::stop_source stop{std::nostopstate};
  std::optional<Error> stop_reason;  ///< If it was a limit, and not the user, that stopped it.
  Signal has_news;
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

std::string text_for_model(const protocol::Prompt& prompt);

}  // namespace subagentd
