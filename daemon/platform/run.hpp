#pragma once

#include <chrono>

#include "platform/spawn.hpp"

namespace subagentd {

struct Finished {
  int code = 0;  ///< -1 if a signal ended it.
  std::string output;
  std::string errors;
};

/// The environment in which to look for one of the programs that we rely on. They run unconfined and unasked, so the
/// system's own comes before any that a command may have left in a folder of the user's PATH.
Environment with_system_path_first(const Environment& env);

/// Runs one of the programs that we rely on, such as shfmt or git, to its end. Blocks, so call it off the loop.
Result<Finished> run_program(const Command& command, std::string_view input, std::chrono::seconds time_limit);

}  // namespace subagentd
