#pragma once

#include <sys/types.h>

#include <span>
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

/// The path of the command's program. Fails for a command that cannot be run.
Result<std::string> find_program(const Command& command);

/// Starts a command in a session of its own, with default signals and no other descriptor of ours. `more` become its
/// descriptors from 3 on, and must have higher numbers than those. The caller reaps it.
/// Nothing ends it when we end: for that, see Process.
Result<pid_t> spawn(const Command& command, const Fd& output, const Fd& errors, const Fd& input = Fd(),
                    std::span<const Fd> more = {});

}  // namespace subagentd
