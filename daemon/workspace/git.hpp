#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"
#include "protocol/error.hpp"

namespace subagentd {

/// Where the parts of a repository are.
struct Repository {
  std::string top;     ///< Of the working tree.
  std::string prefix;  ///< From `top` to the folder that was asked about: empty, or ending in a slash.
  std::string index;
  std::string common;  ///< The .git folder that linked worktrees share.
  std::string object_format;
};

/// Runs git in one folder, with hooks, fsmonitor and fetching off. Blocks.
/// Filters cannot be turned off, so never give it a command that reads or writes working files, such as status or add.
class Git {
 public:
  Git(std::string folder, const Environment& env);
  Git with_index(std::string file) const;

  /// Its output. An exit code of 1, git's way to say "none", is no failure.
  Result<std::string> run(std::vector<std::string> arguments, std::string_view input = {}) const;
  /// Its output, split at each NUL.
  Result<std::vector<std::string>> records(std::vector<std::string> arguments, std::string_view input = {}) const;

  /// Fails outside a working tree, and in a folder that the repository ignores.
  Result<Repository> locate() const;

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
  Environment env_;
};

}  // namespace subagentd
