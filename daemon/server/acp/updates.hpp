#pragma once

#include <set>

#include "engine/tree.hpp"
#include "server/acp/options.hpp"
#include "server/acp/wire.hpp"
#include "server/peer.hpp"

namespace subagentd::acp {

/// Turns one tree's events into session/update notifications.
///
/// For a client with `subagents`, each child is a session of its own. For any other, a child is folded into the tool
/// call that started it, on the root: that call's title follows what the child does, and the child's text is only ever
/// that call's result.
class Updates {
 public:
  Updates(Peer& peer, Tree& tree, const Options& options, Capabilities capabilities);

  void translate(const protocol::Event& event);

  /// While history is replayed, what only mattered at the time is left out.
  void set_replaying(bool replaying) { replaying_ = replaying; }
  /// The client shows its own prompts itself.
  void expect_echo(protocol::Prompt prompt) { own_prompts_.push_back(std::move(prompt)); }
  void forget_echo(const protocol::Prompt& prompt);

  void send_commands();
  void warn(std::string_view text) {
    on(tree_.root(), protocol::Notice{protocol::Severity::warning, std::string(text)});
  }

  /// Makes sure that the client knows of a call that is about to ask something, and gives the ACP session to ask on.
  const std::string& prepare_to_ask(const Session& session, const std::string& call_id, std::string_view title);
  const std::string& prepare_to_ask(const Session& session, const protocol::ApprovalRequested& approval);
  /// A title as the client is shown it: a folded child's comes after the agent's path.
  std::string labelled(const Session& session, std::string_view title) const;
  protocol::ToolKind kind_of(const std::string& call_id) const;

 private:
  struct Stream {
    std::string_view update_kind;
    std::size_t sent_bytes = 0;
  };

  /// What the client has been sent of a session's current message.
  struct Progress {
    std::string message_id;
    Stream thought{"agent_thought_chunk"};
    Stream text{"agent_message_chunk"};
  };

  struct OpenCall {
    protocol::ToolStarted started;
    bool shown = false;
    std::string child_id;  ///< Of the session that it started, for a client with `subagents`.
    std::string output;    ///< The end of what a command has printed.
    loop::Clock::time_point output_sent;
    std::vector<std::pair<std::string, std::string>> diffs;  ///< By path; for a folded child, all of its own.
  };

  void on(const Session& session, const protocol::SessionUpdated& updated);
  void on(const Session& session, const protocol::TurnStarted& started);
  void on(const Session& session, const protocol::TurnFinished& finished);
  void on(const Session& session, const protocol::MessageDelta& delta);
  void on(const Session& session, const protocol::ReasoningDelta& delta);
  void on(const Session& session, const protocol::MessageCompleted& message);
  void on(const Session& session, const protocol::UsageReported& usage);
  void on(const Session& session, const protocol::Notice& notice);
  void on(const Session& session, const protocol::TodoUpdated& todo);
  void on(const Session& session, const protocol::ToolStarted& started);
  void on(const Session& session, const protocol::ToolOutput& output);
  void on(const Session& session, const protocol::ToolFinished& finished);
  void on(const Session& session, const protocol::ApprovalResolved& resolved);
  void on(const Session& session, const protocol::QuestionAnswered& answered);
  void on(const Session& /*session*/, const auto& /*event*/) {}

  bool is_folded(const Session& session) const { return session.parent != nullptr && !capabilities_.subagents; }
  const Session& shown_in(const Session& session) const { return is_folded(session) ? tree_.root() : session; }

  /// Sends one update about `session`, whose members `write_members(JsonWriter&)` writes.
  void send(const Session& session, std::string_view kind, const std::function<void(JsonWriter&)>& write_members);
  void announce(const Session& session);
  void send_state(const Session& child, std::string_view state, const protocol::TurnResult* result = nullptr);
  void send_prompt(const Session& session, const protocol::Prompt& prompt);
  void send_piece(const Session& session, Stream Progress::* which, const protocol::Delta& delta);
  void show_call(const Session& session, OpenCall& call);
  void send_status(const Session& session, const std::string& call_id, std::string_view status);
  void follow_in_title(const Session& child, std::string_view activity);
  OpenCall* call_that_started(const Session& child);

  Peer& peer_;
  Tree& tree_;
  const Options& options_;
  Capabilities capabilities_;
  bool replaying_ = false;
  std::vector<protocol::Prompt> own_prompts_;
  std::set<const Session*> announced_;
  std::unordered_map<const Session*, Progress> messages_;
  std::unordered_map<std::string, OpenCall> calls_;
  std::unordered_map<std::string, std::string> calls_by_approval_;
};

}  // namespace subagentd::acp
