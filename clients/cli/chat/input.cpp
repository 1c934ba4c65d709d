// What each key does.

#include "cli/chat/chat.hpp"
#include "cli/wording.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

constexpr std::string_view leaving_hint = "Ctrl-C again leaves.";

void pass_to_menu(Chat& chat, const Key& key) {
  auto menu = std::move(chat.menu);  // What it does may open another.
  if (key != keys::escape && menu->take(key) && !chat.menu) chat.menu = std::move(menu);
}

void search_history(Chat& chat) {
  std::vector<Choice> lines;
  for (const auto& line : chat.editor->history()) lines.push_back({line, "", line});
  chat.menu = make_picker("History", std::move(lines), [&chat](const auto& line) { chat.editor->set_text(line); });
  chat.speak();
}

/// With no `line`, it is refused.
void answer(Chat& chat, const std::optional<std::string>& line) {
  auto& inbox = chat.conversation.inbox;
  chat.report(chat.link.connect().map([&](Connection* connection) {
    if (!inbox.is_asking()) return;
    if (!line) inbox.refuse(*connection);
    if (line && !inbox.answer(*connection, *line)) {
      chat.hint = "That is not one of the choices.";
      return chat.editor->set_text(*line);
    }
    chat.editor->set_text("");
    chat.transcript.answered(labelled("  you", {line.value_or("no")}));
  }));
}

void take_enter(Chat& chat) {
  auto& editor = *chat.editor;
  if (chat.completer.is_entered()) return chat.completer.accept(editor);
  chat.completer.close();
  if (editor.before_cursor().ends_with('\\')) return editor.replace(1, "\n");
  submit(chat, std::string(editor.text()));
}

void edit(Chat& chat, const Key& key) {
  chat.report(chat.editor->take(key));
  // Not for a line from the history, or the arrows would move in the list and no further back.
  const bool types = key.is_text || key == keys::backspace;
  if (!types || chat.conversation.inbox.is_asking()) return chat.completer.close();
  chat.completer.suggest(chat.conversation.workspace, chat.editor->before_cursor());
}

}  // namespace

void submit(Chat& chat, const std::string& line) {
  if (text::trim(line).empty()) return;
  chat.editor->set_text("");
  auto outcome = run_command(chat, line);
  if (!outcome && chat.conversation.inbox.is_asking()) return answer(chat, line);
  if (!line.starts_with(' ')) chat.editor->remember(line);
  if (outcome) return chat.report(*outcome);
  const auto sent = check_prompt_name(chat, line).and_then([&] { return chat.send(line); });
  if (!sent) chat.editor->set_text(line);
  chat.report(sent);
}

void interrupt(Chat& chat) {
  auto& conversation = chat.conversation;
  const bool is_second = std::exchange(chat.hint, "") == leaving_hint;
  chat.completer.close();
  if (chat.menu) {
    chat.menu.reset();
  } else if (conversation.is_running() && !conversation.is_stopping) {
    chat.stop(*conversation.own());
  } else if (!chat.editor->text().empty()) {
    chat.editor->set_text("");
  } else {
    chat.is_over = is_second;
    chat.hint = leaving_hint;
  }
}

void take_key(Chat& chat, const Key& key) {
  if (key == keys::interrupt) return interrupt(chat);
  chat.hint.clear();
  auto& editor = *chat.editor;
  if (chat.menu) {
    pass_to_menu(chat, key);
  } else if (key == keys::enter) {
    take_enter(chat);
  } else if (key == keys::tab) {
    chat.completer.suggest_now(chat.conversation.workspace, std::string(editor.before_cursor()));
    chat.completer.accept(editor);
  } else if (key == keys::escape) {
    if (chat.conversation.inbox.is_asking()) answer(chat, std::nullopt);
    chat.completer.close();
  } else if (key == keys::subagents) {
    chat.report(*run_command(chat, "/tree"));
  } else if (key == keys::search) {
    search_history(chat);
  } else if (key == keys::end_of_input && editor.text().empty()) {
    chat.is_over = true;
  } else if (!chat.completer.move(key)) {
    edit(chat, key == keys::new_line ? Key{"\n", true} : key);
  }
}

}  // namespace subagentd::cli::chat
