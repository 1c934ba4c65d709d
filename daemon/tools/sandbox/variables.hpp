#pragma once

#include "base/environment.hpp"

namespace subagentd::tools {

/// Blocks. The user's variables less their secrets, with build tools pointed at `caches`, which a command can write.
Environment sandbox_variables(const Environment& env, const std::string& caches, bool has_network);

}  // namespace subagentd::tools
