#pragma once

#include <functional>
#include <optional>

#include "platform/files.hpp"
#include "workspace/workspace.hpp"

/// The one way that tools change files. These calls block.
namespace subagentd {

std::string version_of(const files::Stamp& stamp);

/// A file as it is found. It has no content if it does not exist.
struct FileState {
  std::optional<std::string> content;
  std::string version;
};

/// Gives the content that the file should have.
using Rewrite = std::function<Result<std::string>(const FileState& current)>;

struct Change {
  FileState before;
  std::string after;
  std::string diff;
  std::string new_version;  ///< Once it is made.

  bool is_empty() const { return before.content == after; }
};

/// Works a change out, and leaves the file alone.
Result<Change> plan_change(const Place& place, const Rewrite& rewrite);

/// Works it out and makes it, with no other change of this process in between.
Result<Change> make_change(const Place& place, const Rewrite& rewrite);

}  // namespace subagentd
