#include "engine/turn.hpp"

#include "base/log.hpp"
#include "engine/agent_loop.hpp"
#include "engine/isolation.hpp"
#include "engine/structured_output.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::int64_t longest_time_budget = 365 * 24 * 3600;

Task<Ending> work_once(const Turn& turn) {
  const bool isolated = turn.session.info.isolation || turn.agent.isolation || turn.session.worktree;
  if (isolated) {
    const auto entered = co_await enter_worktree(turn);
    if (!entered) co_return Ending::by(entered.error());
  }
  auto ending = co_await run_agent_loop(turn);
  // The loop completes only after its subagents have. If it ended otherwise, they end with it.
  if (turn.background->size() > 0) turn.session.stop.request_stop();
  co_await turn.background->join();
  if (isolated) ending.unmerged = co_await leave_worktree(turn, ending.status == TurnStatus::completed);
  if (isolated && turn.is_stopped() && ending.status == TurnStatus::completed) ending.status = stopped(turn).status;
  co_return ending;
}

Task<Ending> work(Turn& turn) {
  for (;;) {
    auto ending = co_await work_once(turn);
    // A prompt may have come while the work was being merged.
    if (ending.status != TurnStatus::completed || turn.session.queued.empty()) co_return ending;
    turn.errands.clear();
  }
}

}  // namespace

std::string begin_turn(const Turn& turn, Prompt prompt, TurnStarted started) {
  turn.session.stop = std::stop_source();
  turn.session.stop_reason.reset();
  if (turn.tree->interruption()) turn.session.stop.request_stop();
  const auto turn_id = started.turn_id = new_id("turn");
  started.model = turn.models[0].name();
  if (turn.agent.name != turn.session.info.agent) started.agent = turn.agent.name;
  if (turn.output_schema) prompt.model_text = text_for_model(prompt) + output_instructions(*turn.output_schema);
  turn.emit(std::move(started));
  turn.emit(MessageCompleted{std::move(prompt), Role::user});
  return turn_id;
}

Task<> run_turn(Turn turn) {
  std::optional<loop::Timer> deadline;
  if (const auto seconds = turn.allowance->budget().seconds) {
    deadline.emplace().start(
        std::chrono::seconds(std::min(*seconds, longest_time_budget)), [&session = turn.session, seconds] {
          session.stop_reason =
              Error{ErrorCode::limit_reached, fmt::format("It was stopped after {} seconds (a budget).", *seconds)};
          session.stop.request_stop();
        });
  }
  Ending ending;
  try {
    ending = co_await work(turn);
  } catch (const std::exception& bug) {
    log::error("A turn of {} threw: {}", turn.session.id, bug.what());
    ending = Ending::by({ErrorCode::internal, fmt::format("Internal error: {}", bug.what())});
    turn.session.stop.request_stop();
  }
  co_await turn.background->join();
  if (ending.status == TurnStatus::completed && !turn.agent.handoffs.empty()) ending.handoffs = turn.agent.handoffs;
  end_turn(*turn.tree, turn.session, ending, now_ms());
}

}  // namespace subagentd
