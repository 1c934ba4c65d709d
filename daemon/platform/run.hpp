#pragma once

#include <chrono>

#include "platform/spawn.hpp"

namespace subagentd {

struct Finished {
  int code = 0;  ///< -1 if a signal ended it.
  std::string output;
  std::string errors;
};

/// Runs one of the programs that we rely on, such as shfmt or git, to its end. Blocks, so call it off the loop.
Result<Finished> run_program(const Command& command, std::string_view input, std::chrono::seconds time_limit);

}  // namespace subagentd
