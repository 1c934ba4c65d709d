#pragma once

#include "platform/process.hpp"

namespace subagentd::tools {

/// A process that waited for its turn among its kind, and has a time limit from when it started.
class LimitedProcess {
 public:
  struct Options {
    Command command;
    Process::Errors errors = Process::Errors::with_output;
    std::chrono::seconds time_limit{};
    Preparation preparation;
  };

  explicit LimitedProcess(const std::stop_token& stop) : stop_(stop) {}

  Task<Result<void>> start(Gate& gate, const Options& options) {
    permit_ = co_await gate.enter(stop_.token());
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

  Task<std::string> read() { return process_->read(stop_.token()); }

  Task<Process::Exit> finish() {
    timer_.cancel();
    return process_->finish();
  }

  bool timed_out() const { return timed_out_; }

 private:
  NestedStop stop_;
  Gate::Permit permit_;
  std::unique_ptr<Process> process_;
  loop::Timer timer_;
  bool timed_out_ = false;
};

}  // namespace subagentd::tools
