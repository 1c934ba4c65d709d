#pragma once

#include "base/sync.hpp"
#include "platform/spawn.hpp"

namespace subagentd {

/// A running command, on the loop. Read as much as you want of it, then always await `finish`.
/// What it leaves running ends with it.
class Process {
 public:
  enum class Errors : std::uint8_t { with_output, apart };

  struct Exit {
    std::optional<int> code;  ///< Absent if a signal ended it.
    int signal = 0;
    std::string errors;  ///< The start of them, if they were kept apart.
  };

  static Result<std::unique_ptr<Process>> start(const Command& command, Errors errors);

  Process(pid_t pid, Fd handle, Fd output, Fd errors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The next output. Empty once the command has exited, or when stopped.
  Task<std::string> read(std::stop_token stop);
  /// Kills it if it still runs.
  Task<Exit> finish();

 private:
  pid_t pid_;
  Fd handle_;
  Fd output_;
  Fd errors_;
  loop::Watch handle_watch_;
  loop::Watch output_watch_;
  Signal changed_;
  bool exited_ = false;
  bool reaped_ = false;
};

}  // namespace subagentd
