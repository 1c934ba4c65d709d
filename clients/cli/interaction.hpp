#pragma once

#include <string>
#include <vector>

#include "protocol/error.hpp"

namespace subagentd::cli {

/// Succeeds if the user says yes at a terminal. `consequence` begins the failure's message.
Result<void> confirm(std::string_view question, std::string_view consequence);

/// Runs a program of the PATH on our own terminal, and says whether it succeeded.
bool run_in_foreground(std::vector<std::string> arguments);

}  // namespace subagentd::cli
