#pragma once

#include <functional>

#include "platform/spawn.hpp"
#include "tools/page.hpp"

namespace subagentd::tools {

/// ripgrep in the workspace, set to see hidden files and not those that git ignores, and to end paths with a NUL.
Command ripgrep(std::vector<std::string> arguments, const std::string& searched, const Workspace& workspace,
                const Environment& env);

/// A search of the call's place by ripgrep, in path order, that leaves out what git ignores and what the
/// agent may not read.
struct Search {
  std::vector<std::string> arguments;
  /// Whether each path is followed by a line of the file, as it is for matches and is not for --files.
  bool has_lines = false;
  std::optional<std::string> glob;  ///< Keeps only the files that match it.
  std::string_view if_none;
  /// Gets each result, with the path as models are shown it.
  std::function<void(Page& page, std::string_view path, std::string_view line)> add;
};

/// Stops ripgrep as soon as the page is full.
Task<Result<Outcome>> run_search(const Search& search, Page page, const Context& context);

}  // namespace subagentd::tools
