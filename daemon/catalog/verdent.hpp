#pragma once

#include "catalog/agent.hpp"
#include "catalog/frontmatter.hpp"

namespace subagentd::catalog {

/// Verdent keeps its routing in the body: "Invocation policy (strict)", "When to use" and "When NOT to use".
void read_verdent_policy(const Document& document, Agent& agent, Notes& notes);

}  // namespace subagentd::catalog
