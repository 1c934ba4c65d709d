#pragma once

#include <optional>

#include "permission/rules.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

/// Paths are judged by where they lead, so a restriction that is written through a link must bind there too. Gives the
/// rules with a twin after each such one, or nothing if there is none. Blocks.
std::optional<permission::Rules> with_link_targets(const permission::Rules& rules, const Workspace& workspace,
                                                   std::string_view home);

}  // namespace subagentd
