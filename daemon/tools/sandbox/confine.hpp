#pragma once

#include "permission/confinement.hpp"
#include "platform/keeper_order.hpp"

namespace subagentd::tools {

/// Blocks. What to start so that `command`, whose folder is the workspace, runs within these bounds.
Result<keeper::Order> confine(Command command, const permission::Confinement& bounds,
                              const permission::ReadFilter& may_read);

}  // namespace subagentd::tools
