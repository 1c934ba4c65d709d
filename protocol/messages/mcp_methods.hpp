#pragma once

#include "protocol/messages/workspace_methods.hpp"

namespace subagentd::protocol {

enum class McpState : std::uint8_t { ready, starting, failed, untrusted, disabled, replaced };
constexpr auto names_of(McpState) { return names("ready", "starting", "failed", "untrusted", "disabled", "replaced"); }

struct McpToolInfo {
  std::string name;
  std::string description;
  bool read_only = false;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, "As models are offered it.");
    field("description", self.description);
    field("readOnly", self.read_only, "By the server's word.");
  }
};

struct McpServerInfo {
  std::string name;
  std::string origin;
  std::optional<std::string> agent;
  std::string target;
  McpState state = McpState::failed;
  std::optional<std::string> error;
  std::optional<std::string> protocol_version;
  std::vector<McpToolInfo> tools;
  std::vector<std::string> notes;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("origin", self.origin, "The file that defines it.");
    field("agent", self.agent, "Only this agent has it.");
    field("target", self.target, "Its command or URL, with variables as they are written.");
    field("state", self.state, "`replaced`: another definition has its name.");
    field("error", self.error);
    field("protocolVersion", self.protocol_version);
    field("tools", self.tools);
    field("notes", self.notes, "Keys that have no effect, and tools that are left out.");
  }
};

struct ListMcpServers : WorkspaceRef {
  static constexpr std::string_view method = "mcp/list";
  static constexpr std::string_view summary = "Lists the MCP servers and their tools. It starts those that count.";
  struct Reply {
    std::vector<McpServerInfo> servers;
    std::vector<std::string> warnings;

    static void fields(auto& self, auto&& field) {
      field("servers", self.servers);
      field("warnings", self.warnings, "About the settings, such as a file that could not be read.");
    }
  };
};

}  // namespace subagentd::protocol
