#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "platform/fd.hpp"

namespace subagentd {

struct Command {
  std::vector<std::string> arguments;  ///< The first is the program: a path, or a name to find on `env`'s PATH.
  std::string folder;
  Environment env;
};

struct Pipe {
  Fd read_end;
  Fd write_end;

  static Result<Pipe> open();
};

/// Starts a command in a session of its own, with default signals and no other descriptor of ours.
/// The caller reaps it.
Result<pid_t> spawn(const Command& command, const Fd& output, const Fd& errors, const Fd& input = Fd());

/// Kills every process of the session that `leader` began, and waits until they run no more. Blocks.
void kill_session(pid_t leader);

}  // namespace subagentd
