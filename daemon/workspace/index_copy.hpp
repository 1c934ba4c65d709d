#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workspace/git.hpp"

namespace subagentd {

/// Blocks. The path of a copy of git's `index`, kept in `folder`, that takes these files and folders for unchanged
/// without looking. Nothing if none of them is tracked.
std::optional<std::string> index_assuming_unchanged(const Git& git, const std::string& index,
                                                    const std::vector<std::string>& paths, const std::string& folder);

}  // namespace subagentd
