#pragma once

#include <optional>

#include "permission/script.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

/// For all the uses of one command line together.
inline constexpr std::size_t max_folders_searched_for_links = 100'000;

/// Where a command that reads in `folder` would be led by links that it does not name: those that its glob matches, and
/// those below, if it follows links. Gives the places outside both that folder and the workspace; nothing if there is
/// too much to look through, or if the glob matches what could be an option. Blocks.
std::optional<std::vector<Place>> links_met(const permission::FileUse& use, const Place& folder,
                                            const Workspace& workspace, std::size_t& folders_searched);

}  // namespace subagentd
