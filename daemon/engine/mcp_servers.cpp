#include "engine/mcp_servers.hpp"

#include <algorithm>

#include "mcp/server.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/text.hpp"
#include "tools/mcp.hpp"

namespace subagentd {
namespace {

using namespace protocol;

enum class Check : std::uint8_t { if_due, now };

Task<> attach(Services& services, Scope& scope, const McpDefinition& definition, Check check, std::stop_token stop) {
  auto& slot = scope.attached[&definition];
  if (!slot) slot = std::make_shared<AttachedServer>();
  auto& attached = *slot;
  const auto one_at_a_time = co_await attached.attaching.enter(stop);
  if (!one_at_a_time || !attached.is_starting()) co_return;

  if (!attached.server) {
    const auto prepare = [&] {
      return mcp::Launch::prepare(definition, scope.workspace.root(), scope.env, scope.command_env);
    };
    auto launch = co_await loop::offload(prepare);
    if (!launch) {
      attached.error = launch.error();
      co_return;
    }
    attached.server = services.mcp.hold(std::move(*launch));
  }
  if (check == Check::now) attached.server->doubt_offer();
  const auto offer = co_await attached.server->offer(stop);
  attached.error = offer ? std::nullopt : std::optional(offer.error());
  if (!offer) co_return;
  attached.offer = *offer;
  attached.tools = tools::mcp_tools(attached.server, *offer);
}

McpServerInfo describe(const McpDefinition& definition, const Scope& scope) {
  const std::vector<std::string_view> words(definition.command.begin(), definition.command.end());
  McpServerInfo info{.name = definition.name,
                     .origin = definition.origin,
                     .target = words.empty() ? definition.url : text::join(words, " "),
                     .state = McpState::starting};
  for (const auto& key : definition.ignored_keys)
    info.notes.push_back(fmt::format("\"{}\" has no effect here.", text::summary(key, 80)));

  const auto* denial = permission::denial_of_server(scope.settings.user_rules, definition.name);
  if (denial == nullptr) denial = permission::denial_of_server(scope.settings.project_rules, definition.name);
  if (definition.fault) {
    info.state = McpState::failed;
    info.error = definition.fault;
  } else if (definition.disabled || denial != nullptr) {
    info.state = McpState::disabled;
    if (denial != nullptr) info.notes.push_back(fmt::format("{} denies all its tools.", denial->origin));
  } else if (definition.waits_for_trust) {
    info.state = McpState::untrusted;
  }
  return info;
}

Task<> check(Services& services, Scope& scope, const McpDefinition& definition, McpServerInfo& info) {
  co_await attach(services, scope, definition, Check::now, std::stop_token());
  const auto& attached = *scope.attached.at(&definition);
  if (attached.is_starting()) co_return;
  info.state = attached.offer ? McpState::ready : McpState::failed;
  if (attached.error) info.error = attached.error->message;
  if (!attached.offer) co_return;
  info.protocol_version = attached.offer->version;
  info.notes.insert(info.notes.end(), attached.offer->left_out.begin(), attached.offer->left_out.end());
  for (const auto& tool : attached.offer->tools)
    info.tools.push_back({tool.offered_name, tool.description, tool.only_reads});
}

}  // namespace

std::vector<const McpDefinition*> servers_of(const Agent* agent, const Scope& scope) {
  std::vector<const McpDefinition*> servers;
  const auto add = [&](const std::vector<McpDefinition>& definitions) {
    for (const auto& each : definitions) {
      const auto clashes = [&](const auto* other) { return permission::mcp_names_clash(other->name, each.name); };
      if (each.counts() && std::ranges::none_of(servers, clashes)) servers.push_back(&each);
    }
  };
  if (agent != nullptr) add(scope.standing_of(*agent).mcp_servers);
  add(scope.editor_servers);
  add(scope.settings.mcp_servers);
  std::ranges::sort(servers, {}, &McpDefinition::name);
  return servers;
}

Task<> attach_servers(Services& services, Scope& scope, std::span<const McpDefinition* const> servers,
                      std::stop_token stop) {
  TaskGroup group;
  for (const auto* definition : servers) group.start(attach(services, scope, *definition, Check::if_due, stop));
  co_await group.join();
}

Task<Result<const tools::Tool*>> find_mcp_tool(Services& services, Scope& scope, const McpDefinition& server,
                                               std::string name) {
  co_await attach(services, scope, server, Check::if_due, std::stop_token());
  const auto& attached = *scope.attached.at(&server);
  if (const auto& error = attached.error)
    co_return failure(error->code, "The tools of the MCP server \"{}\" are not known. {}", server.name, error->message);
  std::vector<std::string_view> known;
  for (const auto& tool : attached.tools) {
    if (permission::names_tool(name, tool.name_in_rules())) co_return &tool;
    known.push_back(tool.spec.name);
  }
  co_return failure(ErrorCode::not_found, "There is no tool \"{}\". {}", text::summary(name, 80),
                    text::suggest(name, known));
}

Task<ListMcpServers::Reply> list_servers(Services& services, Scope& scope) {
  ListMcpServers::Reply reply{.warnings = scope.settings.warnings};
  std::vector<const McpDefinition*> listed;
  const auto add = [&](const std::vector<McpDefinition>& definitions, const Agent* agent) {
    if (definitions.empty()) return;
    const auto used = servers_of(agent, scope);
    for (const auto& each : definitions) {
      listed.push_back(&each);
      auto& info = reply.servers.emplace_back(describe(each, scope));
      if (agent != nullptr) info.agent = agent->name;
      if (info.state == McpState::starting && std::ranges::count(used, &each) == 0) info.state = McpState::replaced;
    }
  };
  add(scope.settings.mcp_servers, nullptr);
  for (const auto& agent : scope.catalog->agents()) add(scope.standing_of(*agent).mcp_servers, agent.get());

  TaskGroup group;
  for (std::size_t index = 0; index < listed.size(); ++index) {
    auto& info = reply.servers[index];
    if (info.state == McpState::starting) group.start(check(services, scope, *listed[index], info));
  }
  co_await group.join();
  co_return reply;
}

}  // namespace subagentd
