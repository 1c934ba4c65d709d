#pragma once

#include <deque>

#include "cli/connection.hpp"
#include "cli/display.hpp"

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
  bool is_asking() const { return shown_; }
  int keyboard() const { return keyboard_; }
  /// Call it when a line can be read.
  void read_answer();

 private:
  struct Waiting {
    std::string id;
    protocol::Event event;
  };

  void settled(const std::string& id, protocol::SettledBy by);
  bool answer(const protocol::ApprovalRequested& approval, std::string_view line);
  void answer(const protocol::QuestionAsked& question, std::string_view line);

  int keyboard_;
  Connection& connection_;
  Display& display_;
  std::deque<Waiting> waiting_;
  bool shown_ = false;
  std::string
      answered_;  ///< The next is not shown until the daemon has taken this in: a remembered answer may settle it too.
};

}  // namespace subagentd::cli
