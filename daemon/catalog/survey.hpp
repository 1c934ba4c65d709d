#pragma once

#include <functional>

#include "catalog/folders.hpp"
#include "platform/files.hpp"

namespace subagentd {

/// Whether a project's file may be read although its link leads out of the workspace, or to a secret. It is asked at
/// each load.
using LinkJudge = std::function<bool(std::string_view link, std::string_view target)>;

}  // namespace subagentd

namespace subagentd::catalog {

/// A definition's file, not yet read.
struct FoundFile {
  std::size_t folder = 0;  ///< Its place among the folders surveyed.
  std::string path;
  std::string default_name;
  files::Stamp stamp;
  std::string obstacle;  ///< Why it must not be read, if so.

  bool operator==(const FoundFile&) const = default;
};

/// Which files there are at one moment. While two surveys are equal, so are the catalogues made from them.
struct Survey {
  std::vector<FoundFile> files;  ///< Strongest first.
  std::vector<protocol::Diagnostic> diagnostics;

  bool operator==(const Survey&) const = default;
};

/// Blocks. It opens folders only, and its work is bounded whatever they hold.
Survey survey(std::span<const Folder> folders, std::string_view workspace, const LinkJudge& may_follow);

}  // namespace subagentd::catalog
