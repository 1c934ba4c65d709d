#include "engine/agent_loop.hpp"

#include "engine/calls.hpp"
#include "engine/compaction.hpp"
#include "engine/errands.hpp"
#include "engine/instructions.hpp"
#include "engine/step.hpp"
#include "engine/structured_output.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr int max_repeated_failures = 5;
constexpr int max_repairs = 2;

/// Counts the steps in a row whose calls all failed, with the same arguments and in the same way.
class RepeatedFailures {
 public:
  int count_after(const Message& step) {
    std::string signature;
    for (const auto& each : step.calls) {
      if (!each.failed) return count_ = 0;
      signature += each.call.tool + each.call.arguments + each.result.value_or("");
    }
    const auto hash = stable_hash(signature);
    return count_ = std::exchange(last_, hash) == hash ? count_ + 1 : 1;
  }

 private:
  std::uint64_t last_ = 0;
  int count_ = 0;
};

/// Compacts before the window fills, and again if the provider says that it has.
Task<Result<ModelReply>> ask_within_window(const Turn& turn, std::string_view instructions) {
  if (is_nearly_full(turn)) {
    const auto compacted = co_await compact(turn);
    if (!compacted) co_return failure(compacted.error());
  }
  auto reply = co_await ask_model(turn, instructions);
  for (int attempt = 0; attempt < 2 && !reply && reply.error().code == ErrorCode::context_overflow && can_compact(turn);
       ++attempt) {
    const auto compacted = co_await compact(turn);
    if (!compacted) co_return failure(compacted.error());
    reply = co_await ask_model(turn, instructions);
  }
  co_return reply;
}

/// Waiting costs no request. Says whether there is something new for the model.
Task<bool> wait_for_news(const Turn& turn) {
  while (turn.session.queued.empty() && turn.background->size() > 0 && !turn.is_stopped()) {
    co_await turn.session.has_news.wait(turn.stop());
  }
  co_return !turn.session.queued.empty() || turn.background->size() > 0;
}

Ending ending_of(ModelReply::End end) {
  if (end == ModelReply::End::output_limit)
    return Ending::by({ErrorCode::token_limit, "The answer is cut off at the model's limit on output."});
  if (end == ModelReply::End::filtered)
    return Ending::by({ErrorCode::content_filtered, "The provider's content filter stopped the answer."});
  return {};
}

}  // namespace

Task<Ending> run_agent_loop(const Turn& turn) {
  if (auto ending = co_await run_errands(turn)) co_return std::move(*ending);

  co_await turn.toolbox->add_mcp_tools(turn);
  const auto instructions = instructions_for(turn);
  RepeatedFailures failures;
  int repairs = 0;
  for (std::int64_t steps = 0; steps < turn.scope->settings.limits.max_steps; ++steps) {
    if (turn.is_stopped()) co_return stopped(turn);
    admit_queued(*turn.tree, turn.session);
    const auto reply = co_await ask_within_window(turn, instructions);
    if (!reply) co_return turn.is_stopped() ? stopped(turn) : Ending::by(reply.error());

    if (!reply->calls.empty()) {
      co_await run_calls(turn, reply->calls);
      if (failures.count_after(turn.session.history.back()) < max_repeated_failures || !turn.session.queued.empty())
        continue;
      co_return Ending::by({ErrorCode::limit_reached,
                            fmt::format("It made the same failing call {} times in a row.", max_repeated_failures)});
    }
    if (co_await wait_for_news(turn)) continue;

    auto ending = ending_of(reply->end);
    if (ending.error || !turn.output_schema) co_return ending;
    const auto output = co_await read_output(*turn.output_schema, reply->text);
    if (output) co_return Ending{.output = *output};
    if (repairs++ == max_repairs) co_return Ending::by(output.error());
    turn.emit(MessageQueued{{output.error().message + " Reply again, with the corrected JSON alone."}, Role::daemon});
  }
  if (turn.is_stopped()) co_return stopped(turn);
  co_return Ending::by({ErrorCode::limit_reached, fmt::format("It was stopped after {} steps (limits.max_steps).",
                                                              turn.scope->settings.limits.max_steps)});
}

Ending stopped(const Turn& turn) {
  if (const auto& reason = turn.tree->interruption()) return {TurnStatus::interrupted, reason};
  for (const auto* session = &turn.session; session != nullptr; session = session->parent) {
    if (session->turn && session->stop_reason) return Ending::by(*session->stop_reason);
  }
  return {TurnStatus::cancelled};
}

}  // namespace subagentd
