#pragma once

#include "cli/display.hpp"
#include "cli/inbox.hpp"

namespace subagentd::cli {

/// Puts approvals and questions to the user at the terminal, one at a time.
class Asker {
 public:
  /// Null if there is no terminal to ask at. Standard input may be a pipe all the same.
  static std::unique_ptr<Asker> open(Connection& connection, Display& display);

  Asker(int keyboard, Connection& connection, Display& display)
      : keyboard_(keyboard), connection_(connection), display_(display) {}
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;
  ~Asker();

  void notice(const protocol::Event& event);

  /// Shows the oldest that waits, unless one is being asked.
  void show_next();
  bool is_asking() const { return inbox_.is_asking(); }
  int keyboard() const { return keyboard_; }
  /// Call it when a line can be read.
  void read_answer();

 private:
  std::string prompt() const;

  int keyboard_;
  Connection& connection_;
  Display& display_;
  Inbox inbox_;
};

}  // namespace subagentd::cli
