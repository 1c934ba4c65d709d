#pragma once

#include "cli/chat/completer.hpp"
#include "cli/chat/link.hpp"
#include "cli/chat/menu.hpp"
#include "cli/chat/transcript.hpp"
#include "cli/inbox.hpp"

namespace subagentd::cli::chat {

/// All that is known of the session that the chat is about. There is none until the first prompt.
struct Conversation {
  std::string id;
  std::string workspace = ".";
  AgentTree tree;
  Inbox inbox;
  protocol::Usage usage;
  bool is_stopping = false;

  /// Null until its first event has come.
  const AgentTree::Node* own() const { return tree.find(id); }
  bool is_running() const { return own() != nullptr && own()->is_running(); }
};

/// The state of `subagentd chat`. Keys (input.cpp) and commands (slash_commands.cpp) change it; view.cpp draws it.
struct Chat {
  Chat(Host& host, const CommonOptions& common, RunOptions first_choices);

  /// Makes this the session, and shows all of it.
  Result<void> attach(const std::string& session_id);
  /// Leaves the session to go on by itself. The next prompt starts another, with the same agent, model and mode.
  void detach();
  /// Begins a turn, or steers the running one.
  Result<void> send(const std::string& prompt);
  /// Takes on those of the agent, model and mode that are set.
  Result<void> choose(const RunOptions& changes);
  /// The agent, model and mode in use, as far as they are known.
  RunOptions chosen() const;
  void stop(const AgentTree::Node& node);

  /// Tells the user of a failure.
  void report(const Result<void>& outcome);
  /// For new lines: an approval holds them back while it is asked, so it is asked again below them.
  Transcript& speak();

  Link link;
  RunOptions choices;  ///< For a new session.
  Conversation conversation;
  Transcript transcript;
  std::unique_ptr<LineEditor> editor;
  Completer completer{link};
  std::unique_ptr<Menu> menu;
  std::string hint;  ///< Shown under the input until the next key.
  bool is_over = false;

 private:
  void take(const protocol::Event& event);
};

void take_key(Chat& chat, const Key& key);
/// Does what Enter does with this text.
void submit(Chat& chat, const std::string& line);
/// Does what Ctrl-C does.
void interrupt(Chat& chat);

/// Nothing if the line is not one of our own commands. It may be a prompt file's name.
std::optional<Result<void>> run_command(Chat& chat, std::string_view line);
/// Refuses a line that begins like a command, and names neither one nor a prompt file.
Result<void> check_prompt_name(Chat& chat, std::string_view line);
/// Those whose names begin so.
std::vector<Choice> commands_starting(std::string_view typed);

Frame frame_of(const Chat& chat);

}  // namespace subagentd::cli::chat
