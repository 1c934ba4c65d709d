#pragma once

#include <set>

#include "permission/shell/argument.hpp"

namespace subagentd::permission::shell {

/// Where the shell may be at some point of a script. A `cd` can fail or be skipped, so there may be several places.
class Folders {
 public:
  static constexpr std::size_t max_count = 8;

  /// Where the line starts.
  Folders() = default;
  static Folders unknown();

  Folders after_cd(const Word& folder) const;
  Folders operator|(const Folders& other) const;

  /// Each file that `path` may name from here.
  std::vector<Word> locate(const Word& path) const;

 private:
  std::set<std::string> paths_{"."};  ///< Empty if it could be anywhere.
};

/// Where the shell may be after a command.
struct Outcome {
  Folders succeeded;
  Folders failed;

  static Outcome in(const Folders& folders) { return {folders, folders}; }
  Folders either() const { return succeeded | failed; }
};

}  // namespace subagentd::permission::shell
