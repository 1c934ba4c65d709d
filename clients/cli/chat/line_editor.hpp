#pragma once

#include <memory>

#include "cli/keyboard.hpp"
#include "protocol/error.hpp"

namespace subagentd::cli::chat {

/// The text that is being typed, and the earlier ones. libedit edits it, but never sees the screen: it could not share
/// that with the live tree, so the caller passes keys in and draws the text.
class LineEditor {
 public:
  static constexpr std::size_t max_bytes = 256 << 10;

  /// Loads libedit. `history_file` is shared by all chats.
  static Result<std::unique_ptr<LineEditor>> open(std::string history_file);

  LineEditor() = default;
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  virtual ~LineEditor() = default;

  /// A key that edits nothing is ignored.
  virtual Result<void> take(const Key& key) = 0;
  /// Puts `text` in the place of so many bytes before the cursor.
  virtual void replace(std::size_t bytes, const std::string& text) = 0;
  virtual void set_text(const std::string& text) = 0;

  /// These two are valid until the next call.
  virtual std::string_view text() = 0;
  virtual std::string_view before_cursor() = 0;

  virtual void remember(const std::string& line) = 0;
  /// The latest first.
  virtual std::vector<std::string> history() = 0;
};

}  // namespace subagentd::cli::chat
