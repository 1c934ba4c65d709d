#include "engine/calls.hpp"

#include "engine/pipeline.hpp"

namespace subagentd {

Task<> run_calls(const Turn& turn, std::span<const protocol::ToolCall> calls) {
  TaskGroup reads;
  TaskGroup subagents;
  for (const auto& call : calls) {
    const auto* tool = turn.toolbox->find(call.tool);
    if (tool != nullptr && tool->kind == protocol::ToolKind::delegate) {
      subagents.start(run_call(turn, call));
    } else if (tool != nullptr && tool->only_reads()) {
      reads.start(run_call(turn, call));
    } else {
      co_await reads.join();
      co_await run_call(turn, call);
    }
  }
  co_await reads.join();
  co_await subagents.join();
}

}  // namespace subagentd
