#pragma once

#include "workspace/file_version.hpp"

namespace subagentd {

struct Merged {
  std::optional<FileVersion> result;  ///< Absent if the file is deleted. Means nothing in a conflict.
  bool conflict = false;
};

/// Joins two sets of changes to `base`. If both sides changed it, and differently, only text of one kind can merge.
Merged merge(const std::optional<FileVersion>& base, const std::optional<FileVersion>& ours,
             const std::optional<FileVersion>& theirs);

}  // namespace subagentd
