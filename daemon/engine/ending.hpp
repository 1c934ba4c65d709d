#pragma once

#include "engine/tree.hpp"

/// How turns end, in the same way whether they ran to their end, were stopped, or were found open after a crash.
namespace subagentd {

/// The part of a Result that does not follow from the turn's events.
struct Ending {
  protocol::TurnStatus status = protocol::TurnStatus::completed;
  std::optional<Error> error;
  std::optional<std::vector<protocol::Handoff>> handoffs;
  std::optional<RawJson> output;
  std::optional<std::string> answered_by;
  std::vector<std::string> unmerged;

  static Ending by(Error error) {
    const bool is_limit = error.code == ErrorCode::limit_reached || error.code == ErrorCode::token_limit;
    return {is_limit ? protocol::TurnStatus::limit_reached : protocol::TurnStatus::failed, std::move(error)};
  }
};

/// Leaves nothing open: no approval waits, each call has a result, and no queued prompt or child's result is lost.
void end_turn(Tree& tree, Session& session, const Ending& ending, std::int64_t end_ms);

/// For a tree that has just been loaded, so that no turn of it can be running.
void end_abandoned_turns(Tree& tree);

/// Moves the messages that came meanwhile into the history.
void admit_queued(Tree& tree, Session& session);

/// What a parent is told of a child's turn: first the facts, where the child's text cannot pose as them.
protocol::ToolFinished report_of(const protocol::TurnResult& child);

}  // namespace subagentd
