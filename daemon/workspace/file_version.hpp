#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace subagentd {

struct FileVersion {
  enum class Kind : std::uint8_t { file, executable, link };

  std::string content;  ///< Of a link, its target.
  Kind kind = Kind::file;

  bool operator==(const FileVersion&) const = default;
};

struct FileDifference {
  std::string path;                          ///< Relative to the workspace.
  std::optional<FileVersion> before, after;  ///< Absent where there is no such file.
  bool too_large = false;                    ///< Then neither version holds its content.
};

}  // namespace subagentd
