#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "config/mcp_definition.hpp"
#include "config/providers.hpp"
#include "config/trust.hpp"
#include "permission/rules.hpp"

namespace subagentd {

/// For one turn of a root, with all that it delegates.
struct Limits {
  std::int64_t max_depth = 3;
  std::int64_t max_sessions = 500;
  std::int64_t max_steps = 200;  ///< Of each session.
  std::int64_t max_tokens = 50'000'000;
  std::int64_t stream_idle_seconds = 120;
};

enum class SearchEngine : std::uint8_t { searxng, brave };
constexpr auto names_of(SearchEngine) { return names("searxng", "brave"); }

struct WebSearch {
  SearchEngine engine = SearchEngine::searxng;
  std::string base_url;  ///< With no slash at its end. Empty means Brave's own.
  std::string api_key_env;
  std::string key;  ///< The value of that variable.
};

struct SandboxSettings {
  bool enabled = true;
  /// What a command gets when it asks for the network, and when it asks to run with no sandbox.
  permission::Access network = permission::Access::ask;
  permission::Access leave = permission::Access::ask;
};

/// Only the user's own file sets these, since all workspaces share the store.
struct HistorySettings {
  std::int64_t max_mib = 10'240;
  std::optional<std::int64_t> keep_days;
};

/// The user's file, then the project's as far as that is trusted, with the environment filling in for a model.
struct Settings {
  ModelSettings models;
  protocol::Mode mode = protocol::Mode::ask;
  permission::Rules user_rules;
  permission::Rules project_rules;
  bool project_rules_trusted = false;
  Limits limits;
  SandboxSettings sandbox;
  HistorySettings history;
  std::optional<WebSearch> web_search;
  std::vector<McpDefinition> mcp_servers;  ///< The project's first. Those that do not count are here too.
  std::vector<std::string> warnings;
};

/// Blocks. An error names the file and the line.
Result<Settings> load_settings(const Environment& env, std::string_view workspace, Trust& trust);
/// The same, for these alone.
Result<HistorySettings> load_history_settings(const Environment& env);

}  // namespace subagentd
