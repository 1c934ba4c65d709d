#pragma once

#include "engine/session.hpp"
#include "protocol/json/writer.hpp"
#include "protocol/messages/agent_methods.hpp"
#include "protocol/messages/workspace_methods.hpp"

namespace subagentd::acp {

/// What a session's pickers offer: modes, models, the agents that can be the root, and as commands, prompt files and
/// subagents.
struct Options {
  protocol::ListModels::Reply models;
  std::vector<protocol::AgentInfo> agents;
  std::vector<protocol::PromptInfo> prompts;

  /// Each of these writes one member of an object.
  static void write_modes(JsonWriter& out, const Session& session);
  void write_config(JsonWriter& out, const Session& session) const;
  void write_commands(JsonWriter& out) const;

  bool offers_model(const Session& session, std::string_view name) const;
  bool offers_agent(const Session& session, std::string_view name) const;

  /// "/explore where is it?" as "@explore where is it?". Any other text stays as it is: the engine runs prompt files.
  std::string expand_command(std::string text) const;

 private:
  /// A prompt file of the same name wins, since the agent can still be reached with @.
  bool is_command(const protocol::AgentInfo& agent) const;
};

}  // namespace subagentd::acp
