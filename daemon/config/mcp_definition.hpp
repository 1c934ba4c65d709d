#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/trust.hpp"
#include "config/yaml.hpp"

namespace subagentd {

/// An MCP server as someone wrote it down. Its variables are not expanded, so it shows no more than its file does.
struct McpDefinition {
  enum class Author : std::uint8_t { user, project, editor };
  using Values = std::map<std::string, std::string>;

  struct Times {
    std::chrono::seconds wait{10};  ///< How long a turn waits for it to start.
    std::chrono::seconds call{300};
    std::chrono::seconds idle{900};
  };

  std::string name;
  std::string origin;  ///< Its file, or "the editor".
  Author author = Author::user;

  std::vector<std::string> command;  ///< The program and its arguments. Empty if it has a URL.
  Values env;
  std::string env_file;
  std::string folder;
  std::string url;
  Values headers;
  Times times;

  bool disabled = false;
  bool waits_for_trust = false;
  std::optional<std::string> fault;  ///< Why it could not be read.
  std::vector<std::string> ignored_keys;

  bool counts() const { return !disabled && !waits_for_trust; }
  /// All that it would run, or where it would connect and with what.
  std::string grant() const;
  /// Makes it a project's, which counts only once the user has trusted its grant.
  void submit_to(Trust& trust);
};

inline constexpr std::size_t max_mcp_servers_in_file = 64;

/// Our own files refuse a key that is not known. Other vendors' have many that mean nothing here.
enum class UnknownKeys : std::uint8_t { refuse, note };

Parsed<McpDefinition> read_mcp_definition(const Yaml& entry, const std::string& origin, UnknownKeys unknown);
/// The `mcp` map of a settings file.
Parsed<std::vector<McpDefinition>> read_mcp_setting(const Yaml& map, const std::string& file);

}  // namespace subagentd
