#pragma once

#include <optional>
#include <string>
#include <vector>

namespace subagentd {

/// Blocks. The path of a copy of git's `index`, kept in `folder`, that takes these files and folders of `workspace` for
/// unchanged without looking. Nothing if none of them is tracked, or if libgit2 cannot read this kind of index.
std::optional<std::string> index_assuming_unchanged(const std::string& index, const std::string& workspace,
                                                    const std::vector<std::string>& paths, const std::string& folder);

}  // namespace subagentd
