#pragma once

#include "server/acp/outlet.hpp"

namespace subagentd::acp {

/// Sends tool calls, from start to result.
///
/// A folded child is the call that started it: the title follows what the child does, and the result holds its answer
/// and its diffs. The child's own calls are shown only if they delegate or ask the user something.
class ToolCalls {
 public:
  explicit ToolCalls(Outlet& outlet) : outlet_(outlet) {}

  void follow(const Session& session, const protocol::Event& event);
  /// For a client that has skipped the history: the calls that are under way.
  void send_current();

  protocol::ToolKind kind_of(const std::string& call_id) const;

 private:
  struct Call {
    const Session* session = nullptr;
    protocol::ToolStarted started;
    bool visible = false;
    bool sent = false;
    bool asking = false;
    const Session* child = nullptr;
    /// No tool result will end it, since the child runs in the background or was not started by a call.
    bool ends_with_child = false;
    std::string output;                                      ///< The end of what a command has printed.
    std::vector<std::pair<std::string, std::string>> diffs;  ///< By path.
  };

  void on(const Session& session, const protocol::ToolStarted& started);
  void on(const Session& session, const protocol::ToolOutput& output);
  void on(const Session& session, const protocol::ToolFinished& finished);
  void on(const Session& session, const protocol::TurnStarted& turn);
  void on(const Session& session, const protocol::TurnFinished& turn);
  void on(const Session& session, const protocol::RequestWaiting& waiting);
  void on(const Session& session, const protocol::Notice& notice);
  void on(const Session& /*session*/, const auto& /*event*/) {}
  void on_ask(const Session& session, const OpenedAsk& ask);
  void on_answer(const Session& session, const std::string& ask_id);

  Call& open(const Session& session, protocol::ToolStarted started);
  void close(Call& call, const protocol::ToolFinished& finished);
  Call* find(const std::string& call_id);
  Call* call_of(const Session& child);

  void show(Call& call);
  void update(Call& call, const Outlet::Members& write_members);
  void follow_in_title(const Session& child, std::string_view activity);
  void send_outputs();

  Outlet& outlet_;
  std::map<std::string, Call> calls_;
  std::map<std::string, std::string> calls_by_ask_;
  std::map<const Session*, std::string> calls_by_child_;  ///< Folded ones, while they run.
  std::set<std::string> with_new_output_;
  loop::Timer output_timer_;
};

}  // namespace subagentd::acp
