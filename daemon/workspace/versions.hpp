#pragma once

#include "workspace/file_version.hpp"
#include "workspace/workspace.hpp"

/// Whole versions of a file, for merging and undoing. No version means no file. These calls block.
namespace subagentd {

Result<std::optional<FileVersion>> read_version(const Place& place);

/// Fails with `conflict` if the file is no longer as `expected`. It makes no links.
Result<void> write_version(const Place& place, const std::optional<FileVersion>& expected,
                           const std::optional<FileVersion>& wanted);

Result<std::string> diff_versions(std::string_view path, const std::optional<FileVersion>& before,
                                  const std::optional<FileVersion>& after);

}  // namespace subagentd
