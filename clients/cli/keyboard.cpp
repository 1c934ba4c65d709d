#include "cli/keyboard.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "cli/terminal.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

constexpr std::string_view paste_start = "\x1b[200~";
constexpr std::string_view paste_end = "\x1b[201~";
constexpr int rest_of_key_ms = 40;

std::string_view usual_form(std::string_view key) {
  static const std::map<std::string_view, std::string_view> forms{{"\n", keys::enter},
                                                                  {"\b", keys::backspace},
                                                                  {"\x1b\n", keys::new_line},
                                                                  {"\x1b[A", keys::up},
                                                                  {"\x1bOA", keys::up},
                                                                  {"\x1b[Z", keys::up},
                                                                  {"\x1b[B", keys::down},
                                                                  {"\x1bOB", keys::down},
                                                                  {"\x1b[C", keys::right},
                                                                  {"\x1bOC", keys::right},
                                                                  {"\x1b[D", keys::left},
                                                                  {"\x1bOD", keys::left},
                                                                  {"\x1b[H", keys::home},
                                                                  {"\x1bOH", keys::home},
                                                                  {"\x1b[1~", keys::home},
                                                                  {"\x1b[F", keys::end},
                                                                  {"\x1bOF", keys::end},
                                                                  {"\x1b[4~", keys::end},
                                                                  {"\x1b[1;5D", keys::word_left},
                                                                  {"\x1b[1;3D", keys::word_left},
                                                                  {"\x1b[1;5C", keys::word_right},
                                                                  {"\x1b[1;3C", keys::word_right},
                                                                  {"\x1b[13;2u", keys::new_line},
                                                                  {"\x1b[27;2;13~", keys::new_line}};
  const auto found = forms.find(key);
  return found == forms.end() ? key : found->second;
}

/// Of the key that `bytes` begin with; 0 if the rest of it is still to come.
std::size_t key_length(std::string_view bytes) {
  if (!bytes.starts_with(keys::escape)) {
    const auto length = text::character_length(bytes);
    return length == 0 && bytes.size() >= Key::longest_character ? 1 : length;
  }
  if (bytes.size() == 1) return 0;
  if (bytes[1] == '\x1b' || static_cast<unsigned char>(bytes[1]) > 0x7F) return 1;
  if (bytes[1] != '[' && bytes[1] != 'O') return 2;
  const auto* last = std::find_if(bytes.begin() + 2, bytes.end(), [](char byte) { return byte < ' ' || byte >= '@'; });
  return last == bytes.end() ? 0 : static_cast<std::size_t>(last - bytes.begin()) + 1;
}

Key key_of(std::string_view bytes) {
  const bool is_control = static_cast<unsigned char>(bytes[0]) < ' ' || bytes == keys::backspace;
  return is_control ? Key{std::string(usual_form(bytes))} : Key{harmless(bytes), true};
}

Key paste_of(std::string_view bytes) {
  return {harmless(text::replace_all(text::replace_all(bytes, "\r\n", "\n"), "\r", "\n")), true};
}

bool input_comes_within(int milliseconds) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, milliseconds) > 0;
}

}  // namespace

Keyboard::Keyboard() {
  tcgetattr(STDIN_FILENO, &usual_);
  take_over();
}

bool Keyboard::read(std::vector<Key>& pressed) {
  std::vector<char> buffer(64 << 10);
  const auto bytes = read_some(STDIN_FILENO, buffer);
  unread_ += bytes;
  std::string_view rest = unread_;
  while (!rest.empty()) {
    if (rest.starts_with(paste_start)) {
      const auto end = rest.find(paste_end);
      if (end == std::string_view::npos) break;
      pressed.push_back(paste_of(rest.substr(paste_start.size(), end - paste_start.size())));
      rest.remove_prefix(end + paste_end.size());
      continue;
    }
    auto length = key_length(rest);
    if (length == 0 && input_comes_within(rest_of_key_ms)) break;
    if (length == 0) length = rest.starts_with(keys::escape) ? rest.size() : 1;
    pressed.push_back(key_of(rest.substr(0, length)));
    rest.remove_prefix(length);
  }
  unread_.erase(0, unread_.size() - rest.size());
  if (unread_.size() > max_paste_bytes + paste_end.size())
    unread_.erase(max_paste_bytes, unread_.size() - max_paste_bytes - paste_end.size());
  return !bytes.empty();
}

bool Keyboard::has_more() const { return !unread_.empty() || input_comes_within(0); }

void Keyboard::suspend() {
  give_back();
  kill(0, SIGTSTP);
  take_over();
}

void Keyboard::take_over() const {
  auto raw = usual_;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG | IEXTEN);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  print_error("\x1b[?2004h");  // Marks pastes, so that a line end in one does not send it.
}

void Keyboard::give_back() const {
  print_error("\x1b[?2004l");
  tcsetattr(STDIN_FILENO, TCSANOW, &usual_);
}

}  // namespace subagentd::cli
