#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocol/json/traits.hpp"

namespace subagentd::permission {

/// What a command asks for beyond the sandbox's usual bounds. Each takes an approval or a setting.
enum class Escape : std::uint8_t { none, network, whole };
constexpr auto names_of(Escape) { return names("none", "network", "whole"); }

/// Whether an agent may read a file without asking. A copy may be used on any thread.
struct ReadFilter {
  /// Takes a path as models are shown it: relative inside the workspace, else absolute.
  std::function<bool(std::string_view path)> allows;
  /// Equal for filters that decide alike, so that what was worked out with one may be kept.
  std::string identity;
};

/// The bounds of one sandboxed command. Paths are absolute and resolved.
struct Confinement {
  bool may_write_workspace = true;
  bool may_use_network = false;
  /// Files and folders that it must not see, besides the user's secrets and what the read filter refuses: our data,
  /// settings and socket, and other agents' knowledge. They need not exist.
  std::vector<std::string> hidden;
  /// This workspace's own, for the caches of build tools. It need not exist yet.
  std::string cache_folder;
  /// Folders that it may read even if they lie in a hidden one or in /tmp, such as the tree's saved output.
  std::vector<std::string> readable;
  /// For an isolated worktree, the workspace that it was made from: readable, less what the read filter refuses.
  std::string origin;
  /// Files that it may not change, since an editor has unsaved changes to them.
  std::vector<std::string> unsaved;
};

}  // namespace subagentd::permission
