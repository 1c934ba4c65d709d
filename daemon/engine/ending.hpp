#pragma once

#include "engine/tree.hpp"

/// How turns end, in the same way whether they ran to their end, were stopped, or were found open after a crash.
namespace subagentd {

struct Ending {
  protocol::TurnStatus status = protocol::TurnStatus::completed;
  std::optional<Error> error;
};

/// Leaves nothing open: no approval waits, each call has a result, and no queued prompt is lost.
void end_turn(Tree& tree, Session& session, const Ending& ending, std::int64_t end_ms);

/// For a tree that has just been loaded, so that no turn of it can be running.
void end_abandoned_turns(Tree& tree);

/// Moves the prompts that came meanwhile into the history.
void admit_queued(Tree& tree, Session& session);

/// What a parent is told of a child's turn: first the facts, where the child's text cannot pose as them.
protocol::ToolFinished report_of(const protocol::TurnResult& child);

}  // namespace subagentd
