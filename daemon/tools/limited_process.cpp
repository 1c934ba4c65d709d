#include "tools/limited_process.hpp"

namespace subagentd::tools {

Task<Gate::Permit> ProcessGate::enter(const Jobs& tree, std::stop_token stop) {
  auto& lane = lanes_[&tree];
  ++lane.waiters;
  auto at_front = co_await lane.front.enter(stop);
  auto permit = co_await places_.enter(stop);
  at_front.reset();
  if (--lane.waiters == 0) lanes_.erase(&tree);
  co_return permit;
}

Task<Result<void>> LimitedProcess::start(ProcessGate& gate, const Options& options) {
  permit_ = co_await gate.enter(tree_, stop_.token());
  if (!permit_) co_return failure(ErrorCode::cancelled, "Cancelled before it started.");
  auto process = Process::start(options.command, options.errors, Fd(), options.preparation);
  if (!process) co_return failure(process.error());
  process_ = std::move(*process);
  timer_.start(options.time_limit, [this] {
    timed_out_ = true;
    stop_.request();
  });
  co_return Result<void>();
}

}  // namespace subagentd::tools
