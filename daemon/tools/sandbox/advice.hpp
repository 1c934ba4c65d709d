#pragma once

#include "permission/confinement.hpp"

namespace subagentd::tools {

/// If a command's output looks as if the sandbox stopped it: a line that says so, and how to ask. Else empty.
std::string sandbox_advice(std::string_view output, bool failed, const permission::Confinement& bounds);

}  // namespace subagentd::tools
