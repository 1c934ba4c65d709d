#pragma once

#include <deque>

#include "cli/connection.hpp"
#include "protocol/messages/event.hpp"

namespace subagentd::cli {

/// The approvals and questions that wait for the user: it words them, one at a time, and reads the answers.
class Inbox {
 public:
  /// Gives a remark if the one being asked needs no answer any more.
  std::optional<std::string> notice(const protocol::Event& event);

  /// The lines that ask the oldest, unless one is being asked.
  std::optional<std::string> ask_next();
  /// Makes `ask_next` give the oldest again, because its lines are out of sight or its answer was lost.
  void start_over() { stage_ = Stage::unasked; }
  bool is_asking() const { return stage_ == Stage::asking; }
  std::size_t size() const { return waiting_.size(); }

  /// These three are for the one being asked.
  std::string choices() const;
  /// False if the line is not one of the choices.
  bool answer(Connection& connection, std::string_view line);
  void refuse(Connection& connection);

 private:
  /// The next is not asked until the daemon has taken an answer in: a remembered one may settle that too.
  enum class Stage : std::uint8_t { unasked, asking, answered };

  struct Waiting {
    std::string id;
    protocol::Event event;
  };

  std::optional<std::string> settled(const std::string& id, protocol::SettledBy by);

  std::deque<Waiting> waiting_;
  Stage stage_ = Stage::unasked;  ///< Of the oldest.
};

}  // namespace subagentd::cli
