#pragma once

#include "base/sync.hpp"
#include "platform/keeper_order.hpp"

namespace subagentd {

/// A running command, on the loop. Read as much as you want of it, then await `finish`.
/// All that it starts, however detached, ends when it exits, when this is destroyed, and when we die: see keeper.hpp.
class Process {
 public:
  enum class Errors : std::uint8_t { with_output, apart };

  struct Exit {
    std::optional<int> code;  ///< Absent if a signal ended it.
    int signal = 0;
    std::string errors;  ///< The start of them, if they were kept apart.
  };

  /// To write to it, give the read end of a Pipe as `input`, and close that afterwards.
  static Result<std::unique_ptr<Process>> start(const Command& command, Errors errors, const Fd& input = Fd(),
                                                const Preparation& preparation = {});
  /// For a command that runs long, whose errors the caller reads from a Pipe as they come.
  static Result<std::unique_ptr<Process>> start(const Command& command, const Fd& errors, const Fd& input,
                                                const Preparation& preparation = {});

  Process(Fd keeper, Fd output);

  /// The next output. Empty once the command has exited, or when stopped.
  Task<std::string> read(std::stop_token stop);
  /// Kills it if it still runs, and waits until all its processes have gone.
  Task<Exit> finish();

 private:
  Fd keeper_;
  Fd output_;
  Fd errors_;
  loop::Watch keeper_watch_;
  loop::Watch output_watch_;
  Signal changed_;
  bool exited_ = false;
};

}  // namespace subagentd
