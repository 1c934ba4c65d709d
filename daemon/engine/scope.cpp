#include "engine/scope.hpp"

#include <algorithm>

#include "permission/sensitive_paths.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"
#include "store/consents.hpp"

namespace subagentd {
namespace {

Environment without_keys(const Environment& env, const Settings& settings) {
  auto variables = env.variables();
  for (const auto& name : settings.models.key_variables()) variables.erase(name);
  if (settings.web_search) variables.erase(settings.web_search->api_key_env);
  return Environment(std::move(variables));
}

Scope::Standing assess(const Agent& agent, Scope& scope) {
  const bool is_foreign = agent.scope == protocol::AgentScope::project;
  const auto file = agent.path.value_or("");
  Scope::Standing standing;
  standing.grants_count = !is_foreign || scope.trust.counts(file, agent.tools);

  const auto is_alias = [&](const std::string& name) {
    return scope.settings.models.aliases.contains(text::lower(name));
  };
  if (is_foreign && !std::ranges::all_of(agent.models, is_alias)) {
    const std::vector<std::string_view> listed(agent.models.begin(), agent.models.end());
    standing.models_count = scope.trust.counts(file, "use the model " + text::join(listed));
  }
  for (const auto& path : agent.knowledge) {
    const auto place = scope.workspace.locate(path, locations::home(scope.env));
    if (!place) continue;
    const bool needs_trust = is_foreign && (!place->inside || permission::is_secret(place->shown));
    if (!needs_trust || scope.trust.counts(file, "know " + place->absolute))
      standing.knowledge.push_back(place->absolute);
  }
  return standing;
}

Result<std::shared_ptr<Scope>> read_files(const Environment& env, const Workspace& workspace,
                                          Consents::Given consents) {
  auto scope = std::make_shared<Scope>(Scope{.env = env, .workspace = workspace});
  auto& trust = scope->trust = Trust(workspace.root(), std::move(consents.grants));
  scope->remembered = std::move(consents.approvals);
  auto settings = load_settings(env, workspace.root(), trust);
  if (!settings) return failure(settings.error());
  scope->settings = std::move(*settings);
  scope->command_env = without_keys(env, scope->settings);
  scope->rule_files = load_rule_files(env, workspace.root(), trust);
  scope->catalog =
      Catalog::load(env, workspace.root(), [&](auto link, auto target) { return trust.may_follow(link, target); });
  for (const auto& agent : scope->catalog->agents()) {
    auto standing = assess(*agent, *scope);
    if (standing.grants_count && standing.models_count && standing.knowledge.empty()) continue;
    scope->standings.emplace(agent.get(), std::move(standing));
  }
  return scope;
}

}  // namespace

Task<Result<std::shared_ptr<Scope>>> Scope::load(Store& store, Environment env, std::string workspace) {
  const auto open = [&] { return Workspace::open(workspace); };
  const auto opened = co_await loop::offload(open);
  if (!opened) co_return failure(opened.error());
  auto consents = co_await Consents(store, opened->root()).load();
  if (!consents) co_return failure(consents.error());
  const auto read = [&] { return read_files(env, *opened, std::move(*consents)); };
  co_return co_await loop::offload(read);
}

const Scope::Standing& Scope::standing_of(const Agent& agent) const {
  static const Standing whole;
  const auto found = standings.find(&agent);
  return found == standings.end() ? whole : found->second;
}

Result<const Agent*> Scope::find_agent(std::string_view name) const {
  auto agent = catalog->find(name);
  return !agent && text::same_ignoring_case(name, "explorer") ? catalog->find("explore") : agent;
}

}  // namespace subagentd
