#pragma once

#include "tools/tool.hpp"

namespace subagentd::tools {

Tool webfetch_tool();
Tool websearch_tool();

}  // namespace subagentd::tools
