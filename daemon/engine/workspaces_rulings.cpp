// The part of Workspaces that says what the rules would decide.

#include <algorithm>

#include "engine/authority.hpp"
#include "engine/inbox.hpp"
#include "engine/mcp_servers.hpp"
#include "engine/workspaces.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

Ruling ruling_of(std::string subject, const permission::Verdict& verdict) {
  Ruling ruling{std::move(subject), static_cast<Decision>(verdict.decision), verdict.reason};
  if (verdict.rule != nullptr) ruling.origin = verdict.rule->origin;
  return ruling;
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

}  // namespace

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

}  // namespace subagentd
