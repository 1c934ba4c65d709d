#pragma once

#include <string>
#include <string_view>

#include "protocol/error.hpp"

namespace subagentd {

/// Where a path that a model gave really leads.
struct Place {
  std::string absolute;  ///< With every link resolved. This is what is judged, and what is opened.
  std::string shown;     ///< Relative, if it is inside the workspace.
  std::string spelling;  ///< As given, less the workspace's own path.
  bool inside = false;
};

/// The folder that a tree works in.
class Workspace {
 public:
  /// Blocks. Fails with `bad_workspace` unless `path` is absolute and leads to a folder.
  static Result<Workspace> open(const std::string& path);

  explicit Workspace(std::string resolved_root) : root_(std::move(resolved_root)) {}

  const std::string& root() const { return root_; }

  /// Blocks. `path` is absolute, relative to the root, or begins with ~/ for `home`.
  Result<Place> locate(std::string_view path, std::string_view home) const;

  /// An absolute path as people and models are shown it.
  std::string_view show(std::string_view absolute) const;

 private:
  std::string root_;
};

}  // namespace subagentd
