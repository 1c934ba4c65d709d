#include "engine/workspaces.hpp"

#include <algorithm>

#include "catalog/authoring.hpp"
#include "engine/authority.hpp"
#include "engine/inbox.hpp"
#include "engine/mcp_servers.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"
#include "setup/checks.hpp"
#include "setup/survey.hpp"
#include "store/consents.hpp"

namespace subagentd {
namespace {

using namespace protocol;

Ruling ruling_of(std::string subject, const permission::Verdict& verdict) {
  Ruling ruling{std::move(subject), static_cast<Decision>(verdict.decision), verdict.reason};
  if (verdict.rule != nullptr) ruling.origin = verdict.rule->origin;
  return ruling;
}

TrustReport report_of(const Scope& scope) {
  return {scope.trust.waiting(),
          scope.trust.trusted(),
          {scope.remembered.begin(), scope.remembered.end()},
          fmt::format("{:016x}", stable_hash(encode(scope.trust.waiting()).text))};
}

/// Arguments that have `subject` as the tool's main one, and a placeholder for each other that it needs.
Result<JsonDocument> arguments_for(const tools::Tool& tool, std::string_view subject) {
  const auto schema = JsonDocument::parse(tool.spec.parameters.text);
  const auto properties = schema->root()["properties"];
  const auto arguments = json_object([&](JsonWriter& out) {
    std::string_view main;
    for (const auto name : names("command", "path", "url", "agent", "name", "query")) {
      if (main.empty() && properties[name].exists()) out.member(main = name, subject);
    }
    for (const auto name : schema->root()["required"].items()) {
      if (name.string() == main) continue;
      out.key(name.string());
      out.raw(properties[name.string()]["type"].string() == "array" ? "[]" : "\"…\"");
    }
  });
  return JsonDocument::parse(arguments.text);
}

/// For a call in the workspace that no pattern matches.
permission::Verdict usual_verdict(const Authority& authority, const tools::Tool& tool) {
  if (auto refusal = authority.refusal_of(tool)) return *refusal;
  if (tool.kind != ToolKind::execute) return authority.judge({tool.spec.name, effect_of(tool)});
  return authority.judge_any_command();
}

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

Task<Result<SurveySetup::Reply>> Workspaces::survey(std::string workspace, Environment env) {
  const auto scope = co_await load(std::move(workspace), env);
  if (!scope) co_return failure(scope.error());
  auto reply = co_await setup::survey(services_.directory, (*scope)->settings.models, env);
  reply.mode = (*scope)->settings.mode;
  co_return reply;
}

Task<RunChecks::Reply> Workspaces::run_checks(RunChecks request, Environment env, std::stop_token stop) {
  const auto scope = co_await load(request.workspace, env);
  RunChecks::Reply reply;
  reply.checks.push_back({"settings", scope.has_value(), scope ? "They load." : scope.error().message});
  if (scope) reply.checks.push_back(setup::check_agent_files((*scope)->catalog->diagnostics()));
  const auto folder = scope ? (*scope)->workspace.root() : request.workspace;
  auto programs = co_await setup::check_programs(folder, env);
  std::ranges::move(programs, std::back_inserter(reply.checks));
  if (!scope) co_return reply;

  auto& settings = (*scope)->settings;
  reply.checks.push_back(co_await setup::check_sandbox(settings.sandbox));
  const setup::ModelTrial trial{services_.directory, services_.models, settings, env, request.model.value_or("")};
  reply.checks.push_back(co_await setup::check_model(trial, stop));
  co_return reply;
}

Task<Result<CompletePrompt::Reply>> Workspaces::handle(CompletePrompt request, Environment env) {
  const auto scope = co_await load(request.workspace, std::move(env));
  if (!scope) co_return failure(scope.error());
  co_return co_await completer_.complete(**scope, request.text);
}

Task<Result<GetAgent::Reply>> Workspaces::handle(GetAgent request, Environment env) {
  const auto loaded = co_await load(request.workspace, env);
  if (!loaded) co_return failure(loaded.error());
  auto& scope = **loaded;
  const auto found = scope.find_agent(request.name);
  if (!found) co_return failure(found.error());
  const auto& agent = **found;

  const auto listed = scope.catalog->describe().agents;
  GetAgent::Reply reply{*std::ranges::find(listed, agent.name, &AgentInfo::name), agent.prompt};
  const Authority authority(*loaded, services_.data, agent, scope.settings.mode);
  for (const auto& tool : tools::all()) {
    if (tool.goes_with.empty())
      reply.tools.push_back(ruling_of(std::string(tool.spec.name), usual_verdict(authority, tool)));
  }

  co_await services_.directory.settle_default(scope.settings.models, env);
  const ModelWish wish{.preferred = agent.models, .preferred_is_trusted = scope.standing_of(agent).models_count};
  const auto choice = co_await services_.directory.choose(wish, scope.settings.models, env);
  if (choice) reply.model = choice->models[0].name();
  reply.model_reason = !choice                    ? choice.error().message
                       : !choice->notices.empty() ? choice->notices.front()
                       : agent.models.empty()     ? "Its file names none, so it has its caller's, or the default."
                                                  : "Its file asks for it.";
  co_return reply;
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

Task<Result<Explain::Reply>> Workspaces::handle(Explain request, Environment env) {
  const auto loaded = co_await load(request.workspace, env);
  if (!loaded) co_return failure(loaded.error());
  auto& scope = **loaded;
  const auto agent = scope.find_agent(request.agent.value_or("main"));
  if (!agent) co_return failure(agent.error());
  const Authority authority(*loaded, services_.data, **agent, request.mode.value_or(scope.settings.mode));
  const auto* tool = tools::find(text::lower(request.tool));
  for (const auto* server : servers_of(*agent, scope)) {
    if (tool != nullptr || !permission::may_name_tool_of(request.tool, server->name)) continue;
    if (const auto refusal = authority.refusal_of_server(server->name))
      co_return Explain::Reply{ruling_of(request.tool, *refusal)};
    const auto found = co_await find_mcp_tool(services_, scope, *server, request.tool);
    if (!found) co_return failure(found.error());
    tool = *found;
  }
  if (tool == nullptr && request.tool.starts_with("mcp__")) {
    co_return failure(ErrorCode::not_found, "{} has no MCP server of that name. `subagentd mcp` shows which count.",
                      (*agent)->name);
  }
  if (tool == nullptr) {
    co_return failure(ErrorCode::not_found, "There is no tool \"{}\". {}", text::summary(request.tool, 80),
                      text::suggest(request.tool, permission::built_in_tools));
  }
  auto arguments = JsonDocument::parse(request.input.text);
  if (arguments && arguments->root().is(Json::Kind::string))
    arguments = arguments_for(*tool, arguments->root().string());
  if (!arguments) co_return failure(arguments.error());
  const auto plan = co_await CallPlan::make(*tool, arguments->root(), scope.workspace, scope);
  if (!plan) co_return failure(plan.error());

  std::vector<Authority::Part> parts;
  auto verdict = authority.judge(*plan, &parts);
  const auto approval = plan->approval_request();
  if (verdict.decision == permission::Decision::ask && verdict.can_remember &&
      scope.remembered.contains(memory_key(approval))) {
    verdict = {permission::Decision::allow, "you allowed it for this workspace"};
  }
  Explain::Reply reply{ruling_of(approval.title, verdict)};
  for (auto& part : parts) reply.parts.push_back(ruling_of(std::move(part.subject), part.verdict));
  co_return reply;
}

Task<Result<ListMcpServers::Reply>> Workspaces::handle(ListMcpServers request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  if (!scope) co_return failure(scope.error());
  co_return co_await list_servers(services_, **scope);
}

Task<Result<TrustReport>> Workspaces::handle(ListGrants request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  co_return scope.map([](const auto& loaded) { return report_of(*loaded); });
}

Task<Result<TrustReport>> Workspaces::handle(TrustWorkspace request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  if (!scope) co_return failure(scope.error());
  const auto report = report_of(**scope);
  if (request.digest && *request.digest != report.digest) {
    co_return failure(ErrorCode::conflict,
                      "The workspace's files have changed since their grants were shown. Nothing was trusted.");
  }
  std::vector<std::string> keys;
  for (const auto* grants : {&report.waiting, &report.trusted})
    std::ranges::transform(*grants, std::back_inserter(keys), Trust::key_of);
  const auto stored = co_await Consents(services_.store, (*scope)->workspace.root()).set_grants(std::move(keys));
  if (!stored) co_return failure(stored.error());
  ListGrants now{{request.workspace}};
  co_return co_await handle(std::move(now), env);
}

Task<Result<TrustReport>> Workspaces::handle(DistrustWorkspace request, Environment env) {
  // Not through `load`: trust can be taken back even while the settings are broken.
  const auto open = [&] { return Workspace::open(request.workspace); };
  const auto workspace = co_await loop::offload(open);
  if (!workspace) co_return failure(workspace.error());
  const auto cleared = co_await Consents(services_.store, workspace->root()).clear();
  if (!cleared) co_return failure(cleared.error());
  services_.mcp.retire_those_of(workspace->root());
  const auto scope = co_await load(request.workspace, env);
  co_return scope ? report_of(**scope) : TrustReport();
}

}  // namespace subagentd
