#pragma once

#include <map>

#include "platform/process.hpp"
#include "tools/tool.hpp"

namespace subagentd::tools {

/// Limits how many processes of one kind run on the machine. Each tree has only one waiter in the line for a place, and
/// the others queue behind that one, so trees take turns however many each has.
class ProcessGate {
 public:
  explicit ProcessGate(std::size_t width) : places_(width) {}

  /// A tree is known by its jobs. Null if the wait was stopped.
  Task<Gate::Permit> enter(const Jobs& tree, std::stop_token stop);

 private:
  struct Lane {
    Gate front{1};
    std::size_t waiters = 0;
  };

  Gate places_;
  std::map<const Jobs*, Lane> lanes_;
};

/// A process that waited for its turn among its kind, and has a time limit from when it started.
class LimitedProcess {
 public:
  struct Options {
    Command command;
    Process::Errors errors = Process::Errors::with_output;
    std::chrono::seconds time_limit{};
    Preparation preparation;
  };

  explicit LimitedProcess(const Context& context) : tree_(context.jobs), stop_(context.stop) {}

  Task<Result<void>> start(ProcessGate& gate, const Options& options);

  Task<std::string> read() { return process_->read(stop_.token()); }

  Task<Process::Exit> finish() {
    timer_.cancel();
    return process_->finish();
  }

  bool timed_out() const { return timed_out_; }

 private:
  const Jobs& tree_;
  NestedStop stop_;
  Gate::Permit permit_;
  std::unique_ptr<Process> process_;
  loop::Timer timer_;
  bool timed_out_ = false;
};

}  // namespace subagentd::tools
