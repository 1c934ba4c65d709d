#pragma once

#include <termios.h>

#include <string>
#include <vector>

namespace subagentd::cli {

/// Terminals send an arrow or Home in several ways. Each comes out as the Emacs key that does the same.
namespace keys {

inline constexpr std::string_view home = "\x01", left = "\x02", interrupt = "\x03", end_of_input = "\x04", end = "\x05",
                                  right = "\x06", tab = "\t", clear_screen = "\x0c", enter = "\r", down = "\x0e",
                                  up = "\x10", search = "\x12", subagents = "\x14", suspend = "\x1a", escape = "\x1b",
                                  backspace = "\x7f", erase = "\x1b[3~", page_up = "\x1b[5~", page_down = "\x1b[6~",
                                  new_line = "\x1b\r", word_left = "\033b", word_right = "\033f";

}  // namespace keys

/// A key that is not a character, or else text: one character, or all that was pasted.
struct Key {
  static constexpr std::size_t longest_character = 4;

  std::string bytes;
  bool is_text = false;

  bool operator==(std::string_view key) const { return !is_text && bytes == key; }
};

/// The terminal on standard input, which gives each key as it is pressed for as long as this lives.
class Keyboard {
 public:
  /// More of one paste is dropped. Text of this size is refused anyway.
  static constexpr std::size_t max_paste_bytes = 1 << 20;

  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard() { give_back(); }

  /// Call it when there is something to read. Text is harmless. False if the terminal has gone.
  bool read(std::vector<Key>& pressed);
  /// Whether something has been typed that `read` has not given yet.
  bool has_more() const;
  /// Goes back to the shell until it resumes us.
  void suspend();

 private:
  void take_over() const;
  void give_back() const;

  termios usual_{};
  std::string unread_;  ///< The start of a key or a paste.
};

}  // namespace subagentd::cli
