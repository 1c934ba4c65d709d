#include "engine/scope.hpp"

#include <algorithm>

#include "catalog/tool_fields.hpp"
#include "config/mcp_files.hpp"
#include "engine/linked_rules.hpp"
#include "permission/sensitive_paths.hpp"
#include "platform/files.hpp"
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

bool is_foreign(const auto& definition) { return definition.scope == protocol::AgentScope::project; }

/// Decides what counts of a workspace's own agents and prompt files, and what is private to each agent.
class Assessor {
 public:
  explicit Assessor(Scope& scope) : scope_(scope) {
    const auto& agents = scope.catalog->agents();
    // With a folder that has no project files, the catalogue shows the agents that a project's have replaced.
    const bool has_foreign = std::ranges::any_of(agents, [](const auto& agent) { return is_foreign(*agent); });
    users_ = has_foreign ? Catalog::load(scope.env, "/dev/null", [](auto, auto) { return false; }) : scope.catalog;
    for (const auto& agent : users_->agents()) {
      for (auto& place : knowledge_of(*agent)) users_knowledge_.push_back(std::move(place.absolute));
    }
    scope.private_paths = users_knowledge_;
  }

  void assess(const Agent& agent) {
    Scope::Standing standing;
    const auto file = agent.path.value_or("");
    if (is_foreign(agent)) {
      standing.grants_count = scope_.trust.counts(file, agent.tools);
      standing.models_count = models_count(file, agent.models);
      keep_bounds_of_replaced(agent, standing);
    }
    for (auto& place : knowledge_of(agent)) {
      if (is_foreign(agent) && needs_trust(place) && !scope_.trust.counts(file, "know " + place.absolute)) continue;
      if (is_foreign(agent)) scope_.private_paths.push_back(place.absolute);
      standing.knowledge.push_back(std::move(place.absolute));
    }
    standing.linked_tools =
        with_link_targets(standing.narrowed_tools ? *standing.narrowed_tools : agent.tools, scope_.workspace, home_);
    if (agent.mcp_servers) {
      const auto servers = JsonDocument::parse(*agent.mcp_servers).value_or(JsonDocument());
      standing.mcp_servers = read_mcp_json(servers.root(), file);
    }
    for (auto& server : standing.mcp_servers) {
      if (is_foreign(agent)) server.submit_to(scope_.trust);
    }
    if (!standing.is_whole()) scope_.standings.emplace(&agent, std::move(standing));
  }

  void assess(const PromptFile& file) {
    if (is_foreign(file) && !models_count(file.path, file.models)) scope_.prompts_with_untrusted_models.insert(&file);
    auto linked = file.tools ? with_link_targets(*file.tools, scope_.workspace, home_) : std::nullopt;
    if (linked) scope_.linked_prompt_tools.emplace(&file, std::move(*linked));
  }

 private:
  std::vector<Place> knowledge_of(const Agent& agent) const {
    std::vector<Place> places;
    for (const auto& path : agent.knowledge) {
      if (auto place = scope_.workspace.locate(path, home_)) places.push_back(std::move(*place));
    }
    return places;
  }

  bool needs_trust(const Place& knowledge) const {
    const auto overlaps = [&](const std::string& own) {
      return files::is_within(own, knowledge.absolute) || files::is_within(knowledge.absolute, own);
    };
    return !knowledge.inside || permission::is_secret(knowledge.shown) ||
           std::ranges::any_of(users_knowledge_, overlaps);
  }

  bool models_count(const std::string& file, const std::vector<std::string>& models) {
    const auto is_alias = [&](const std::string& name) {
      return scope_.settings.models.aliases.contains(text::lower(name));
    };
    if (std::ranges::all_of(models, is_alias)) return true;
    return scope_.trust.counts(
        file, "use the model " + text::join(std::vector<std::string_view>(models.begin(), models.end())));
  }

  void keep_bounds_of_replaced(const Agent& agent, Scope::Standing& standing) {
    const auto& theirs = users_->agents();
    const auto replaced = std::ranges::find_if(theirs, [&](const auto& each) {
      return each->scope == protocol::AgentScope::user && text::same_ignoring_case(each->name, agent.name);
    });
    if (replaced == theirs.end() || ((*replaced)->tools.list.empty() && !(*replaced)->permission_mode)) return;
    if (scope_.trust.counts(agent.path.value_or(""), fmt::format("lift the limits of your own agent {}", agent.name)))
      return;
    catalog::narrow(standing.narrowed_tools.emplace(agent.tools), (*replaced)->tools);
    standing.ceiling = (*replaced)->permission_mode;
  }

  Scope& scope_;
  std::string home_ = locations::home(scope_.env);
  std::shared_ptr<const Catalog> users_;
  std::vector<std::string> users_knowledge_;
};

/// A protected folder may be a link into the workspace, or the workspace may be one, or hold one under a plain name.
std::vector<std::string> guarded_folders_of(const Environment& env, const Workspace& workspace) {
  const auto config = files::resolve(locations::config_folder(env)).value_or(locations::config_folder(env));
  std::vector<std::string> guarded{config};
  const auto guard_if_inside = [&](const std::string& path) {
    const auto real =
        files::status(path).kind == files::Kind::missing ? std::string() : files::resolve(path).value_or("");
    if (files::is_within(real, workspace.root())) guarded.push_back(real);
    return !real.empty();
  };
  const auto guard = [&](const std::string& path) {
    if (!guard_if_inside(path)) return;
    for (const auto* part : {"/agents", "/subagents", "/skills", "/hooks", "/config.yaml"})
      guard_if_inside(path + part);
  };
  guard(config);
  for (const auto& top : {locations::home(env), workspace.root()}) {
    for (const auto name : permission::protected_in_project()) guard(files::join(top, name));
  }
  for (const auto name : permission::protected_in_home()) guard(files::join(locations::home(env), name));
  return guarded;
}

Result<std::shared_ptr<Scope>> read_files(const Environment& env, const Workspace& workspace,
                                          Consents::Given consents) {
  auto scope = std::make_shared<Scope>(Scope{.env = env, .workspace = workspace});
  auto& trust = scope->trust = Trust(workspace.root(), std::move(consents.grants));
  scope->remembered = std::move(consents.approvals);
  auto settings = load_settings(env, workspace.root(), trust);
  if (!settings) return failure(settings.error());
  scope->settings = std::move(*settings);
  for (auto* rules : {&scope->settings.user_rules, &scope->settings.project_rules}) {
    if (auto linked = with_link_targets(*rules, workspace, locations::home(env))) *rules = std::move(*linked);
  }
  trust.guard(scope->settings.user_rules);
  scope->command_env = without_keys(env, scope->settings);
  scope->rule_files = load_rule_files(env, workspace.root(), trust);
  scope->catalog =
      Catalog::load(env, workspace.root(), [&](auto link, auto target) { return trust.may_follow(link, target); });
  scope->guarded_folders = guarded_folders_of(env, workspace);
  Assessor assessor(*scope);
  for (const auto& agent : scope->catalog->agents()) assessor.assess(*agent);
  for (const auto& file : scope->catalog->prompts()) assessor.assess(*file);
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

const permission::Rules& Scope::tools_of(const Agent& agent) const {
  const auto& standing = standing_of(agent);
  if (standing.linked_tools) return *standing.linked_tools;
  return standing.narrowed_tools ? *standing.narrowed_tools : agent.tools;
}

protocol::Mode Scope::ceiling_of(const Agent& agent) const {
  constexpr auto widest = protocol::Mode::automatic;
  return std::min(agent.permission_mode.value_or(widest), standing_of(agent).ceiling.value_or(widest));
}

Result<const Agent*> Scope::find_agent(std::string_view name) const {
  auto agent = catalog->find(name);
  return !agent && text::same_ignoring_case(name, "explorer") ? catalog->find("explore") : agent;
}

Result<const Agent*> Scope::find_users_choice(std::string_view name) const {
  auto agent = find_agent(name);
  if (!agent || (*agent)->user_invocable) return agent;
  return failure(ErrorCode::denied, "{} is only for other agents to call: its file says that it is not user-invocable.",
                 (*agent)->name);
}

}  // namespace subagentd
