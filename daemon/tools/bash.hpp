#pragma once

#include "base/environment.hpp"
#include "base/task.hpp"
#include "protocol/error.hpp"

namespace subagentd::tools {

/// Whether commands can be sandboxed on this machine; the error says why not, and the cure. It probes once.
Task<Result<void>> check_sandbox();

/// A command line's syntax tree, as shfmt's JSON. Blocks.
Result<std::string> read_syntax(std::string_view line, const std::string& workspace, const Environment& env);

}  // namespace subagentd::tools
