#pragma once

#include <string_view>
#include <vector>

namespace subagentd {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// The files of agents/, as they were when this program was built.
std::vector<EmbeddedFile> built_in_agent_files();

}  // namespace subagentd
