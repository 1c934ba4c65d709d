#pragma once

#include "base/environment.hpp"
#include "base/task.hpp"
#include "protocol/error.hpp"

namespace subagentd::tools {

/// Whether commands can be sandboxed on this machine; the error says why not, and the cure. It probes once.
Task<Result<void>> check_sandbox(Environment env);

}  // namespace subagentd::tools
