#pragma once

#include "catalog/catalog.hpp"

/// Making and removing agent files. All of it blocks. `workspace` has its links resolved, and a project's file is never
/// written or removed through a link that leads out of it.
namespace subagentd::authoring {

struct NewAgent {
  std::string name;  ///< 1 to 64 lower-case letters, digits and single inner hyphens.
  std::string description;
  std::string prompt;
  protocol::AgentScope scope = protocol::AgentScope::project;
  protocol::AgentMode mode = protocol::AgentMode::subagent;
  std::optional<std::vector<std::string>> tools;  ///< Absent means all.
  std::optional<std::string> model;
  bool check_only = false;
};

struct Written {
  protocol::AgentInfo agent;  ///< With the new file's path.
  /// Of an import: what its source holds that was not carried over.
  std::vector<protocol::Diagnostic> diagnostics;
};

/// Writes a file in our dialect. It never overwrites one: that is a `conflict`.
Result<Written> create(const Environment& env, std::string_view workspace, const NewAgent& wanted);

/// Writes the agent of `path`, a file of any dialect, in ours and with the same meaning. A relative path starts at the
/// workspace. The dialect is told from the file's folder, else from its name and fields.
Result<Written> import_file(const Environment& env, std::string_view workspace, std::string_view path,
                            protocol::AgentScope scope);

/// Removes the file that has the agent's name in `catalog`, also a refused one, and returns its path. Of a link, only
/// the link goes.
Result<std::string> remove(const Catalog& catalog, std::string_view workspace, std::string_view name);

}  // namespace subagentd::authoring
