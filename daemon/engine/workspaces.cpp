#include "engine/workspaces.hpp"

#include "catalog/authoring.hpp"
#include "engine/mcp_servers.hpp"
#include "engine/mentions.hpp"

namespace subagentd {
namespace {

using namespace protocol;

AgentFile file_of(const authoring::Written& written) { return {written.agent.path.value_or(""), written.diagnostics}; }

}  // namespace

Task<Result<ListAgents::Reply>> Workspaces::list_agents(std::string workspace, Environment env) {
  const auto scope = co_await load(std::move(workspace), std::move(env));
  co_return scope.map([](const auto& loaded) { return loaded->catalog->describe(); });
}

Task<Result<ListPrompts::Reply>> Workspaces::list_prompts(std::string workspace, Environment env) {
  const auto scope = co_await load(std::move(workspace), std::move(env));
  if (!scope) co_return failure(scope.error());
  ListPrompts::Reply reply;
  for (const auto& file : (*scope)->catalog->prompts())
    reply.prompts.push_back({file->name, file->description, file->argument_hint, file->path});
  co_return reply;
}

Task<Result<ListModels::Reply>> Workspaces::list_models(std::string workspace, Environment env) {
  const auto scope = co_await load(std::move(workspace), env);
  if (!scope) co_return failure(scope.error());
  co_await services_.directory.settle_default((*scope)->settings.models, env);
  co_return co_await services_.directory.list((*scope)->settings.models, env);
}

Task<Result<CompletePrompt::Reply>> Workspaces::handle(CompletePrompt request, Environment env) {
  const auto partial = mentions::being_typed(request.text);
  if (!partial) co_return CompletePrompt::Reply();
  const auto scope = co_await load(request.workspace, std::move(env));
  if (!scope) co_return failure(scope.error());
  co_return co_await completer_.complete(**scope, *partial);
}

Task<Result<AgentFile>> Workspaces::handle(const CreateAgent& request, Environment env) {
  const authoring::NewAgent wanted{request.name,
                                   request.description,
                                   request.prompt,
                                   request.scope.value_or(AgentScope::project),
                                   request.mode.value_or(AgentMode::subagent),
                                   request.tools,
                                   request.model,
                                   request.check_only.value_or(false)};
  return change_files(request.workspace, std::move(env), [wanted](const Scope& scope) {
    return authoring::create(scope.env, scope.workspace.root(), wanted).map(file_of);
  });
}

Task<Result<AgentFile>> Workspaces::handle(const ImportAgent& request, Environment env) {
  return change_files(request.workspace, std::move(env), [request](const Scope& scope) {
    return authoring::import_file(scope.env, scope.workspace.root(), request.path,
                                  request.scope.value_or(AgentScope::project))
        .map(file_of);
  });
}

Task<Result<AgentFile>> Workspaces::handle(const DeleteAgent& request, Environment env) {
  return change_files(request.workspace, std::move(env), [request](const Scope& scope) {
    return authoring::remove(*scope.catalog, scope.workspace.root(), request.name).map([](const std::string& path) {
      return AgentFile{path};
    });
  });
}

Task<Result<AgentFile>> Workspaces::change_files(std::string workspace, Environment env,
                                                 std::function<Result<AgentFile>(const Scope&)> change) {
  const auto scope = co_await load(std::move(workspace), std::move(env));
  if (!scope) co_return failure(scope.error());
  const auto job = [&] { return change(**scope); };
  co_return co_await loop::offload(job);
}

Task<Result<ListMcpServers::Reply>> Workspaces::handle(ListMcpServers request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  if (!scope) co_return failure(scope.error());
  co_return co_await list_servers(services_, **scope);
}

}  // namespace subagentd
