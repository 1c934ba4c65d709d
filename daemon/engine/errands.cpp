#include "engine/errands.hpp"

#include "engine/agent_loop.hpp"
#include "engine/delegation.hpp"
#include "engine/pipeline.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t longest_description = 80;

ToolCall call_for(const Errand& errand) {
  const auto arguments = json_object([&](JsonWriter& out) {
    out.member("description", text::summary(errand.prompt.text, longest_description));
    out.member("prompt", errand.prompt.text);
    out.member("agent", errand.agent->name);
  });
  const auto id = new_id("call");
  return {id, id, "task", arguments.text};
}

Task<> run_as_call(const Turn& turn, const Errand& errand, const ToolCall& call, std::optional<Error>& error) {
  const auto title = fmt::format("{}: {}", errand.agent->name, text::summary(errand.prompt.text, longest_description));
  turn.emit(ToolStarted{call.id, call.tool, ToolKind::delegate, title, {call.arguments}});
  auto outcome = co_await run_errand(turn, call.id, errand);
  if (!outcome) error = outcome.error();
  finish_call(turn, call.id, title, std::move(outcome));
}

}  // namespace

Task<std::optional<Ending>> run_errands(const Turn& turn) {
  if (turn.errands.empty()) co_return std::nullopt;
  std::vector<ToolCall> calls;
  for (const auto& errand : turn.errands) calls.push_back(call_for(errand));
  turn.emit(MessageCompleted{.role = Role::assistant, .tool_calls = calls});

  std::optional<Error> error;
  TaskGroup group;
  for (std::size_t index = 0; index < calls.size(); ++index)
    group.start(run_as_call(turn, turn.errands[index], calls[index], error));
  co_await group.join();

  if (turn.is_stopped()) co_return stopped(turn);
  if (calls.size() > 1 || turn.output_schema || !turn.session.queued.empty()) co_return std::nullopt;
  if (error) co_return Ending::by(*error);
  const auto answer = turn.session.turn->result.children.back();
  MessageCompleted reply{{answer.text}, Role::assistant};
  reply.answered_by = answer.agent;
  turn.emit(std::move(reply));
  co_return Ending{
      .status = answer.status, .error = answer.error, .handoffs = answer.handoffs, .answered_by = answer.agent};
}

}  // namespace subagentd
