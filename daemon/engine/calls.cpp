#include "engine/calls.hpp"

#include "engine/pipeline.hpp"

namespace subagentd {

Task<> run_calls(const Turn& turn, std::span<const protocol::ToolCall> calls) {
  using protocol::ToolKind;
  TaskGroup reads;
  TaskGroup subagents;
  for (const auto& call : calls) {
    const auto* tool = tools::find(call.tool);
    const auto kind = tool != nullptr ? tool->kind : ToolKind::other;
    if (kind == ToolKind::delegate) {
      subagents.start(run_call(turn, call));
    } else if (kind == ToolKind::read || kind == ToolKind::search) {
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
