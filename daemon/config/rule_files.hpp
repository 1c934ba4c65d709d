#pragma once

#include "base/environment.hpp"
#include "config/trust.hpp"

/// Standing instructions: AGENTS.md, and the other vendors' files of that kind. These calls block.
namespace subagentd {

struct RuleFile {
  std::string path;
  std::string text;
};

struct RuleFiles {
  std::vector<RuleFile> files;  ///< The most general first.
  std::vector<std::string> warnings;
};

/// The user's own; then those of each folder from the repository's root down to the workspace.
RuleFiles load_rule_files(const Environment& env, const std::string& workspace, Trust& trust);

/// Those of one folder below the workspace.
RuleFiles load_nested_rule_files(const std::string& folder, Trust& trust);

}  // namespace subagentd
