#pragma once

#include "engine/completer.hpp"
#include "engine/scope.hpp"
#include "engine/services.hpp"
#include "protocol/messages/mcp_methods.hpp"
#include "protocol/messages/workspace_methods.hpp"

namespace subagentd {

/// What can be asked about a workspace with no session: its agents, its models, its trust, and what its rules decide.
/// Each answer comes from the same Scope and Authority that a turn would have.
class Workspaces {
 public:
  explicit Workspaces(Services& services) : services_(services) {}

  Task<Result<protocol::ListAgents::Reply>> list_agents(std::string workspace, Environment env);
  Task<Result<protocol::ListPrompts::Reply>> list_prompts(std::string workspace, Environment env);
  Task<Result<protocol::ListModels::Reply>> list_models(std::string workspace, Environment env);

  Task<Result<protocol::CompletePrompt::Reply>> handle(protocol::CompletePrompt request, Environment env);
  Task<Result<protocol::GetAgent::Reply>> handle(protocol::GetAgent request, Environment env);
  Task<Result<protocol::AgentFile>> handle(const protocol::CreateAgent& request, Environment env);
  Task<Result<protocol::AgentFile>> handle(const protocol::ImportAgent& request, Environment env);
  Task<Result<protocol::AgentFile>> handle(const protocol::DeleteAgent& request, Environment env);
  Task<Result<protocol::Explain::Reply>> handle(protocol::Explain request, Environment env);
  Task<Result<protocol::ListMcpServers::Reply>> handle(protocol::ListMcpServers request, Environment env);
  Task<Result<protocol::TrustReport>> handle(protocol::ListGrants request, Environment env);
  Task<Result<protocol::TrustReport>> handle(protocol::TrustWorkspace request, Environment env);
  Task<Result<protocol::TrustReport>> handle(protocol::DistrustWorkspace request, Environment env);

 private:
  Task<Result<protocol::AgentFile>> change_files(std::string workspace, Environment env,
                                                 std::function<Result<protocol::AgentFile>(const Scope&)> change);
  Task<Result<std::shared_ptr<Scope>>> load(std::string workspace, Environment env) const {
    return Scope::load(services_.store, std::move(env), std::move(workspace));
  }

  Services& services_;
  Completer completer_;
};

}  // namespace subagentd
