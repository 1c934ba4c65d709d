#include "cli/asker.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/terminal.hpp"

namespace subagentd::cli {

std::unique_ptr<Asker> Asker::open(Connection& connection, Display& display) {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  const int keyboard = isatty(STDIN_FILENO) != 0 ? dup(STDIN_FILENO) : ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return keyboard < 0 ? nullptr : std::make_unique<Asker>(keyboard, connection, display);
}

Asker::~Asker() { close(keyboard_); }

void Asker::notice(const protocol::Event& event) {
  if (const auto remark = inbox_.notice(event)) print_error(*remark);
}

void Asker::show_next() {
  const auto lines = inbox_.ask_next();
  if (!lines) return;
  display_.clear();
  tcflush(keyboard_, TCIFLUSH);  // What was typed before this was shown cannot be an answer to it.
  print_error(*lines + prompt());
}

void Asker::read_answer() {
  std::vector<char> buffer(4096);
  const auto typed = read_some(keyboard_, buffer);
  if (!typed.ends_with('\n')) print_error("\n");
  if (typed.empty()) return inbox_.refuse(connection_);
  if (!inbox_.answer(connection_, typed)) print_error(prompt());
}

std::string Asker::prompt() const { return paint(Colour::bold, inbox_.choices() + " > "); }

}  // namespace subagentd::cli
