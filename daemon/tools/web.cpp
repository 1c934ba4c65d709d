#include "tools/web.hpp"

#include "tools/define.hpp"

namespace subagentd::tools {

std::vector<Tool> web_tools() { return {webfetch_tool(), websearch_tool()}; }

}  // namespace subagentd::tools
