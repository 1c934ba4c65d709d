#pragma once

#include "protocol/messages/agent_methods.hpp"

/// Methods about a workspace as such: what it is trusted with, what its rules decide, and its agents' files.
namespace subagentd::protocol {

struct WorkspaceRef {
  std::string workspace;

  static void fields(auto& self, auto&& field) { field("workspace", self.workspace); }
};

struct TrustReport {
  std::vector<Grant> waiting;
  std::vector<Grant> trusted;
  std::vector<std::string> remembered;
  std::string digest;

  static void fields(auto& self, auto&& field) {
    field("waiting", self.waiting, "What the workspace's own files ask for, and do not have.");
    field("trusted", self.trusted);
    field("remembered", self.remembered, "The approvals that are remembered for this workspace.");
    field("digest", self.digest, "Of `waiting`, for workspace/trust.");
  }
};

struct ListGrants : WorkspaceRef {
  static constexpr std::string_view method = "workspace/grants";
  static constexpr std::string_view summary = "Shows what workspace/trust would grant, and what has been granted.";
  using Reply = TrustReport;
};

struct TrustWorkspace : WorkspaceRef {
  static constexpr std::string_view method = "workspace/trust";
  static constexpr std::string_view summary = "Trusts the grants that wait. One that changes needs trust again.";
  using Reply = TrustReport;

  std::optional<std::string> digest;

  static void fields(auto& self, auto&& field) {
    WorkspaceRef::fields(self, field);
    field("digest", self.digest, "From workspace/grants: fail unless what waits is still what the user was shown.");
  }
};

struct DistrustWorkspace : WorkspaceRef {
  static constexpr std::string_view method = "workspace/distrust";
  static constexpr std::string_view summary = "Takes back all trust, and the approvals remembered for the workspace.";
  using Reply = TrustReport;
};

enum class Decision : std::uint8_t { deny, ask, allow };
constexpr auto names_of(Decision) { return names("deny", "ask", "allow"); }

struct Ruling {
  std::string subject;
  Decision decision = Decision::deny;
  std::string reason;
  std::optional<std::string> origin;

  static void fields(auto& self, auto&& field) {
    field("subject", self.subject);
    field("decision", self.decision);
    field("reason", self.reason);
    field("origin", self.origin, "The file and line of the rule, if a rule decided.");
  }
};

struct Explain : WorkspaceRef {
  static constexpr std::string_view method = "permission/explain";
  static constexpr std::string_view summary = "Says what a tool call would get, and why. Nothing runs.";
  struct Reply : Ruling {
    std::vector<Ruling> parts;

    static void fields(auto& self, auto&& field) {
      Ruling::fields(self, field);
      field("parts", self.parts, "Of a command line: each command, read and write in it.");
    }
  };

  std::string tool;
  RawJson input;
  std::optional<std::string> agent;
  std::optional<Mode> mode;

  static void fields(auto& self, auto&& field) {
    WorkspaceRef::fields(self, field);
    field("tool", self.tool);
    field("input", self.input, "The call's arguments; or as a string, just its command, path, URL or agent.");
    field("agent", self.agent, "Default: main.");
    field("mode", self.mode);
  }
};

struct AgentRef : WorkspaceRef {
  std::string name;

  static void fields(auto& self, auto&& field) {
    WorkspaceRef::fields(self, field);
    field("name", self.name);
  }
};

struct GetAgent : AgentRef {
  static constexpr std::string_view method = "agent/get";
  static constexpr std::string_view summary = "Gives one agent, with the tools and model that it would have, and why.";
  struct Reply {
    AgentInfo agent;
    std::string prompt;
    std::vector<Ruling> tools;
    std::optional<std::string> model;
    std::string model_reason;

    static void fields(auto& self, auto&& field) {
      field("agent", self.agent);
      field("prompt", self.prompt);
      field("tools", self.tools, "For a call in the workspace that no pattern matches, in the default mode.");
      field("model", self.model);
      field("modelReason", self.model_reason);
    }
  };
};

struct PromptInfo {
  std::string name;
  std::string description;
  std::string argument_hint;
  std::string path;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("description", self.description);
    field("argumentHint", self.argument_hint);
    field("path", self.path);
  }
};

struct ListPrompts : WorkspaceRef {
  static constexpr std::string_view method = "prompt/list";
  static constexpr std::string_view summary = "Lists the prompt files, which a prompt runs by beginning with /name.";
  struct Reply {
    std::vector<PromptInfo> prompts;
    static void fields(auto& self, auto&& field) { field("prompts", self.prompts); }
  };
};

struct AgentFile {
  std::string path;
  std::vector<Diagnostic> diagnostics;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("diagnostics", self.diagnostics, "What an imported file holds that was not carried over.");
  }
};

struct CreateAgent : AgentRef {
  static constexpr std::string_view method = "agent/create";
  static constexpr std::string_view summary = "Writes a new agent file, in our own dialect. It never overwrites one.";
  using Reply = AgentFile;

  std::string description;
  std::string prompt;
  std::optional<AgentScope> scope;
  std::optional<AgentMode> mode;
  std::optional<std::vector<std::string>> tools;
  std::optional<std::string> model;
  std::optional<bool> check_only;

  static void fields(auto& self, auto&& field) {
    AgentRef::fields(self, field);
    field("description", self.description, "When to use it. Models route by this.");
    field("prompt", self.prompt);
    field("scope", self.scope, "Default: project.");
    field("mode", self.mode, "Default: subagent.");
    field("tools", self.tools, "Default: all.");
    field("model", self.model);
    field("checkOnly", self.check_only, "Answer as usual, but write nothing.");
  }
};

struct ImportAgent : WorkspaceRef {
  static constexpr std::string_view method = "agent/import";
  static constexpr std::string_view summary =
      "Writes an agent file of any dialect anew in ours, with the same meaning.";
  using Reply = AgentFile;

  std::string path;
  std::optional<AgentScope> scope;

  static void fields(auto& self, auto&& field) {
    WorkspaceRef::fields(self, field);
    field("path", self.path);
    field("scope", self.scope, "Default: project.");
  }
};

struct DeleteAgent : AgentRef {
  static constexpr std::string_view method = "agent/delete";
  static constexpr std::string_view summary = "Removes the file of a project's or a user's agent.";
  using Reply = AgentFile;
};

}  // namespace subagentd::protocol
