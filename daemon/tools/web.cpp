#include "tools/define.hpp"

namespace subagentd::tools {

std::vector<Tool> web_tools() { return {}; }

}  // namespace subagentd::tools
