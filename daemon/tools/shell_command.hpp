#pragma once

#include "platform/keeper_order.hpp"
#include "tools/tool.hpp"

namespace subagentd::tools {

/// What to start in order to run a command line in the workspace, inside the context's sandbox if it has one.
Task<Result<keeper::Order>> shell_command(std::string line, const Context& context);

}  // namespace subagentd::tools
