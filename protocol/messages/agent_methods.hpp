#pragma once

#include "protocol/messages/session_events.hpp"

/// The agents and the models that a workspace has.
namespace subagentd::protocol {

enum class AgentMode : std::uint8_t { subagent, primary, all };
constexpr auto names_of(AgentMode) { return names("subagent", "primary", "all"); }

/// Strongest first: for one name, the earlier scope wins.
enum class AgentScope : std::uint8_t { project, user, built_in };
constexpr auto names_of(AgentScope) { return names("project", "user", "built-in"); }

struct AgentInfo {
  std::string name;
  std::string description;
  std::string dialect;
  AgentScope scope = AgentScope::built_in;
  std::optional<std::string> path;
  AgentMode mode = AgentMode::subagent;
  bool user_invocable = true;
  bool model_invocable = true;
  std::map<std::string, ToolAccess> tools;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("description", self.description);
    field("dialect", self.dialect);
    field("scope", self.scope);
    field("path", self.path, "Absolute. A built-in agent has none.");
    field("mode", self.mode);
    field("userInvocable", self.user_invocable);
    field("modelInvocable", self.model_invocable);
    field("tools", self.tools, "What the file itself says of each built-in tool.");
  }
};

struct Diagnostic {
  std::string path;
  std::int64_t line = 1;
  Severity severity = Severity::error;
  std::string message;

  bool operator==(const Diagnostic&) const = default;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("line", self.line);
    field("severity", self.severity);
    field("message", self.message);
  }
};

struct ListAgents {
  static constexpr std::string_view method = "agent/list";
  static constexpr std::string_view summary = "Lists a workspace's agents, and what is wrong in their files.";
  struct Reply {
    std::vector<AgentInfo> agents;
    std::vector<Diagnostic> diagnostics;

    static void fields(auto& self, auto&& field) {
      field("agents", self.agents);
      field("diagnostics", self.diagnostics);
    }
  };

  std::string workspace;

  static void fields(auto& self, auto&& field) { field("workspace", self.workspace); }
};

struct ListModels {
  static constexpr std::string_view method = "model/list";
  static constexpr std::string_view summary = "Lists the models that the settings name, for a picker.";
  struct Reply {
    std::vector<std::string> models;
    std::optional<std::string> default_model;

    static void fields(auto& self, auto&& field) {
      field("models", self.models, "As provider/id. Any other id of a provider may be used too.");
      field("default", self.default_model);
    }
  };

  std::string workspace;

  static void fields(auto& self, auto&& field) { field("workspace", self.workspace); }
};

}  // namespace subagentd::protocol
