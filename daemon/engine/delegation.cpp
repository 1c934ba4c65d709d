#include "engine/delegation.hpp"

#include "base/ids.hpp"
#include "engine/ending.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t longest_label = 200;

Result<const Agent*> choose_agent(const Turn& parent, const tools::Delegation& task) {
  const auto& scope = *parent.scope;
  const auto& limits = scope.settings.limits;
  if (parent.session.depth() >= limits.max_depth) {
    return failure(ErrorCode::limit_reached, "Subagents nest at most {} deep (limits.max_depth). Do this yourself.",
                   limits.max_depth);
  }
  if (scope.sessions_started >= limits.max_sessions) {
    return failure(ErrorCode::limit_reached,
                   "This turn has used its {} subagents (limits.max_sessions). Do this yourself.", limits.max_sessions);
  }
  auto agent = scope.catalog->find(task.agent.value_or("general"));
  if (agent && (*agent)->mode == AgentMode::primary) {
    return failure(ErrorCode::denied, "{} is a primary agent, and cannot be a subagent.", (*agent)->name);
  }
  return agent;
}

}  // namespace

Task<Result<tools::Outcome>> run_child(const Turn& parent, const std::string& call_id, const tools::Delegation& task) {
  const auto agent = choose_agent(parent, task);
  if (!agent) co_return failure(agent.error());

  ++parent.scope->sessions_started;
  const auto id = new_id("ses");
  SessionStarted started{.agent = (*agent)->name,
                         .invocation = Invocation::automatic,
                         .parent_id = parent.session.id,
                         .tool_call_id = call_id,
                         .title = text::summary(task.description, longest_label)};
  if (task.reason) started.reason = text::summary(*task.reason, longest_label);
  if (!task.agent) started.inherits_tools = true;
  parent.tree->emit(id, std::move(started));

  auto& child = parent.tree->session(id);
  Turn turn{parent.services, parent.tree, child, parent.scope, **agent, parent.models};
  begin_turn(turn, {task.prompt}, Caller::parent);
  const std::stop_callback stop_with_parent(parent.stop(), [stop = child.stop]() mutable { stop.request_stop(); });
  co_await run_turn(std::move(turn));
  co_return report_of(child.results.front());
}

}  // namespace subagentd
