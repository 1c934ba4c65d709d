#pragma once

#include <set>

#include "cli/chat/prose.hpp"
#include "cli/tree_rows.hpp"

namespace subagentd::cli::chat {

/// Turns one session's events into the lines that stay in the terminal's scrollback. Its subagents stay in the live
/// tree until they have all ended, and are then written down.
class Transcript {
 public:
  /// Call it once `tree` has had the event. Those of the tree's other sessions are welcome.
  void show(const protocol::Event& event, const AgentTree& tree, const AgentTree::Node& own);

  /// A paragraph of whole, harmless lines.
  void add(std::string_view lines);
  /// More lines of the last paragraph.
  void append(std::string_view lines) { lines_ += lines; }
  /// These take any text, and break it between words.
  void say(std::string_view text);
  void warn(std::string_view text);
  void echo(std::string_view typed);

  /// Asks the user something. Until `answered`, all later lines are held back, so that it stays in sight.
  void ask(std::string_view lines);
  /// `remark` goes right under it.
  void answered(std::string_view remark);

  /// What has been written since the last call.
  std::string take();

  /// These are still changing, so they belong in the live area.
  std::string last_row() const { return prose_.last_row(); }
  std::vector<TreeRow> live_rows(const AgentTree::Node& own) const;
  const std::vector<std::string>& queued_prompts() const { return queued_; }

  /// For another session. What was written stays.
  void start_over();

 private:
  enum class Paragraph : std::uint8_t { prose, calls, other };

  void write(Paragraph kind, std::string_view lines);
  void show_own(const protocol::Event& event, const AgentTree::Node& own);
  void follow_text(const protocol::Delta& delta);
  void end_text();
  void show_message(const protocol::MessageCompleted& message);
  void show_call(const protocol::ToolFinished& call);
  void show_ending(const protocol::TurnResult& result);
  void write_down_subagents(const AgentTree::Node& own);

  std::string lines_;
  std::optional<std::size_t> held_from_;  ///< In `lines_`.
  Paragraph last_ = Paragraph::other;
  Prose prose_;
  std::vector<const AgentTree::Node*> subagents_;  ///< The children that are not written down yet.
  std::vector<std::string> queued_;
  std::map<std::string, protocol::ToolKind> running_calls_;
  std::set<std::string> calls_asked_about_;
};

/// One subagent's prompts, tool calls and results.
std::string details_of(const AgentTree::Node& node);

}  // namespace subagentd::cli::chat
