#pragma once

#include "base/environment.hpp"
#include "catalog/source.hpp"

namespace subagentd::catalog {

enum class FileKind : std::uint8_t { agent, prompt, skill };

/// A place where some program keeps definitions.
struct Folder {
  std::string path;
  FileKind holds = FileKind::agent;
  Dialect dialect = Dialect::ours;
  protocol::AgentScope scope = protocol::AgentScope::project;

  bool operator==(const Folder&) const = default;

  /// The name that the file at `relative` has if it gives itself none. Nothing if it is not one that this folder holds.
  std::optional<std::string> default_name(std::string_view relative) const;
};

/// Strongest first. They need not exist.
std::vector<Folder> definition_folders(const Environment& env, std::string_view workspace);

/// The vendor's folder of agents that a file lies in, in any project or home, going by the path alone.
std::optional<Folder> agent_folder_of(std::string_view path);

}  // namespace subagentd::catalog
