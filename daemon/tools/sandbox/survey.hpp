#pragma once

#include "permission/confinement.hpp"
#include "protocol/error.hpp"

namespace subagentd::tools {

/// What in a workspace needs a mount of its own. Paths are absolute.
struct Findings {
  /// Files that the filter refuses, sockets, and folders that cannot be listed or hold nothing that may be read.
  std::vector<std::string> refused;
  std::vector<std::string> protected_paths;
};

/// Blocks. It walks a workspace once for each filter; later calls list only the folders that have changed.
Result<Findings> survey(const std::string& workspace, const permission::ReadFilter& filter);

}  // namespace subagentd::tools
