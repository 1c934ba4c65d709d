#pragma once

#include <functional>
#include <optional>

#include "platform/files.hpp"
#include "workspace/workspace.hpp"

/// The one way that files of a workspace are changed. These calls block.
namespace subagentd {

/// Up to this size a file's version comes from its content, so that saving it unchanged makes no new one.
inline constexpr std::size_t max_hashed_bytes = 1 << 20;

std::string version_of(const files::Stamp& stamp);
/// `content` is the whole file. It is not looked at if the file is larger than `max_hashed_bytes`.
std::string version_of(const files::Stamp& stamp, std::string_view content);

/// A file as it is found. It has no content if it does not exist.
struct FileState {
  std::optional<std::string> content;
  std::string version;
  bool executable = false;
};

/// Fails for all but a regular file, or none, that `place` still leads to with no link on the way.
Result<FileState> state_of(const Place& place);

/// Gives the content that the file should have.
using Rewrite = std::function<Result<std::string>(const FileState& current)>;

struct Change {
  FileState before;
  std::string after;
  std::string diff;

  bool is_empty() const { return before.content == after; }
};

/// Works a change out, and leaves the file alone.
Result<Change> plan_change(const Place& place, const Rewrite& rewrite);

struct WantedState {
  std::optional<std::string_view> content;  ///< None removes the file.
  std::optional<bool> executable;           ///< None leaves that as it is.
};

/// Gives the file that state, if it still has the `expected` content, or is still absent. Otherwise it fails with
/// `conflict`. No other change of this process comes in between. Returns the new version, which is empty for no file.
Result<std::string> change_file(const Place& place, const std::optional<std::string>& expected,
                                const WantedState& wanted);

}  // namespace subagentd
