#pragma once

#include <optional>
#include <string>
#include <vector>

#include "permission/rules.hpp"
#include "protocol/messages/agent_methods.hpp"

/// What the catalogue holds. Each is one type, whatever dialect its file is in.
namespace subagentd {

struct Agent {
  std::string name;
  std::string description;
  std::string prompt;
  std::string dialect;
  protocol::AgentScope scope = protocol::AgentScope::built_in;
  std::optional<std::string> path;

  protocol::AgentMode mode = protocol::AgentMode::subagent;
  bool user_invocable = true;
  bool model_invocable = true;
  /// It runs only if the user's text in this turn names it.
  bool strict = false;
  std::vector<std::string> when_to_use;
  std::vector<std::string> when_not_to_use;
  /// The subagents that it may start, by name. Absent means any.
  std::optional<std::vector<std::string>> agents;
  std::vector<protocol::Handoff> handoffs;

  /// In order of preference, as written. Empty means its caller's.
  std::vector<std::string> models;
  std::optional<std::string> effort;
  /// With no rules, every tool is available.
  permission::Rules tools;
  /// The widest mode that it and its subagents may have.
  std::optional<protocol::Mode> permission_mode;
  protocol::Budget budget;
  std::optional<protocol::Isolation> isolation;
  bool background = false;

  std::vector<std::string> knowledge;  ///< Files and folders: absolute, with links not resolved.
  std::vector<std::string> skills;     ///< Loaded from the start, by name.
  /// The MCP servers that it brings, as JSON in the shape of .mcp.json's "mcpServers".
  std::optional<std::string> mcp_servers;
};

/// A prompt that the user runs as /name.
struct PromptFile {
  std::string name;
  std::string description;
  std::string argument_hint;
  std::string body;
  std::string path;
  protocol::AgentScope scope = protocol::AgentScope::project;
  std::optional<std::string> agent;        ///< Absent means the session's own.
  std::optional<permission::Rules> tools;  ///< In place of the agent's. They never say `allow`.
  std::optional<protocol::Mode> permission_mode;
  std::vector<std::string> models;
};

/// A SKILL.md, which is loaded when a model asks for it.
struct Skill {
  std::string name;
  std::string description;
  std::string body;
  std::string folder;
  protocol::AgentScope scope = protocol::AgentScope::project;
  bool model_invocable = true;
};

}  // namespace subagentd
