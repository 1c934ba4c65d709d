#include "engine/turn.hpp"

#include "base/ids.hpp"
#include "base/log.hpp"
#include "engine/calls.hpp"
#include "engine/ending.hpp"
#include "engine/instructions.hpp"
#include "engine/step.hpp"

namespace subagentd {
namespace {

using namespace protocol;

Ending stopped(const Turn& turn) {
  if (const auto& reason = turn.tree->interruption()) return {TurnStatus::interrupted, reason};
  return {TurnStatus::cancelled};
}

Ending limit_reached(ErrorCode code, std::string message) {
  return {TurnStatus::limit_reached, Error{code, std::move(message)}};
}

/// Checked before every request.
std::optional<Ending> reason_to_end(const Turn& turn, std::int64_t steps_taken) {
  const auto& limits = turn.scope->settings.limits;
  if (turn.is_stopped()) return stopped(turn);
  if (steps_taken >= limits.max_steps) {
    return limit_reached(ErrorCode::limit_reached,
                         fmt::format("It was stopped after {} steps (limits.max_steps).", steps_taken));
  }
  if (turn.scope->tokens_used >= limits.max_tokens) {
    return limit_reached(ErrorCode::token_limit,
                         fmt::format("It was stopped after {} tokens (limits.max_tokens).", turn.scope->tokens_used));
  }
  return std::nullopt;
}

Ending ending_of(ModelReply::End end) {
  if (end == ModelReply::End::output_limit)
    return limit_reached(ErrorCode::token_limit, "The answer is cut off at the model's limit on output.");
  if (end == ModelReply::End::finished) return {};
  return {TurnStatus::failed, Error{ErrorCode::content_filtered, "The provider's content filter stopped the answer."}};
}

Task<Ending> converse(const Turn& turn) {
  const auto instructions = instructions_for(turn);
  for (std::int64_t steps = 0;; ++steps) {
    if (auto ending = reason_to_end(turn, steps)) co_return std::move(*ending);
    admit_queued(*turn.tree, turn.session);

    const auto reply = co_await ask_model(turn, instructions);
    if (!reply && turn.is_stopped()) co_return stopped(turn);
    if (!reply) co_return Ending{TurnStatus::failed, reply.error()};
    if (reply->calls.empty() && turn.session.queued.empty()) co_return ending_of(reply->end);

    co_await run_calls(turn, reply->calls);
  }
}

}  // namespace

std::string begin_turn(const Turn& turn, Prompt prompt, Caller caller) {
  auto turn_id = new_id("turn");
  turn.session.stop = std::stop_source();
  if (turn.tree->interruption()) turn.session.stop.request_stop();
  turn.emit(TurnStarted{turn_id, turn.models[0].name(), caller == Caller::parent ? std::optional(true) : std::nullopt});
  turn.emit(MessageCompleted{std::move(prompt), Role::user});
  return turn_id;
}

Task<> run_turn(Turn turn) {
  Ending ending;
  try {
    ending = co_await converse(turn);
  } catch (const std::exception& bug) {
    log::error("A turn of {} threw: {}", turn.session.id, bug.what());
    ending = {TurnStatus::failed, Error{ErrorCode::internal, fmt::format("Internal error: {}", bug.what())}};
  }
  end_turn(*turn.tree, turn.session, ending, now_ms());
}

}  // namespace subagentd
