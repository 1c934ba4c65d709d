#pragma once

#include "cli/chat/line_editor.hpp"
#include "cli/chat/link.hpp"
#include "cli/chat/menu.hpp"
#include "protocol/messages/editor_methods.hpp"

namespace subagentd::cli::chat {

/// The list that opens under the input as an @agent, a /command or a #file is typed. The daemon fills it, apart from
/// our own commands, and is asked one thing at a time.
class Completer {
 public:
  explicit Completer(Link& link) : link_(link) {}

  /// Asks what could follow `text`, which is all that precedes the cursor, and does not wait.
  void suggest(const std::string& workspace, std::string_view text);
  /// The same, but the list is there when it returns.
  void suggest_now(const std::string& workspace, std::string_view text);
  /// It stays closed until the next `suggest`.
  void close() { list_ = {}; }

  bool is_open() const { return !list_.choices.empty(); }
  /// Whether the user has moved in it, so that Enter means one of its choices.
  bool is_entered() const { return is_open() && list_.is_entered; }
  /// False if it is not a key that moves in the list.
  bool move(const Key& key);
  /// Puts the selected choice in the text, and closes.
  void accept(LineEditor& editor);

  Lines lines(ScreenSize room) const { return choice_lines(list_.selected, list_.choices, room); }

 private:
  struct List {
    std::optional<protocol::CompletePrompt> wanted;
    std::string made_for;
    std::size_t typed_bytes = 0;
    std::vector<Choice> choices;
    std::size_t selected = 0;
    bool is_entered = false;
  };

  void ask();
  void fill(const Result<protocol::CompletePrompt::Reply>& reply);

  Link& link_;
  List list_;
  std::weak_ptr<void> under_way_;  ///< Held by the request, so a lost connection frees it too.
};

}  // namespace subagentd::cli::chat
