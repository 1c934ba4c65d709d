#include "engine/scope.hpp"

namespace subagentd {
namespace {

Environment without_keys(const Environment& env, const Settings& settings) {
  auto variables = env.variables();
  for (const auto& name : settings.models.key_variables()) variables.erase(name);
  if (settings.web_search) variables.erase(settings.web_search->api_key_env);
  return Environment(std::move(variables));
}

}  // namespace

Task<Result<std::shared_ptr<Scope>>> Scope::load(Environment env, std::string workspace) {
  const auto read_files = [&]() -> Result<std::shared_ptr<Scope>> {
    if (auto exists = Workspace::open(workspace); !exists) return failure(exists.error());
    auto settings = load_settings(env, workspace);
    if (!settings) return failure(settings.error());
    auto command_env = without_keys(env, *settings);
    return std::make_shared<Scope>(Scope{env, std::move(command_env), std::move(*settings),
                                         Catalog::load(env, workspace, [](auto, auto) { return false; })});
  };
  co_return co_await loop::offload(read_files);
}

protocol::Mode Scope::mode_of(const Session& session) const {
  using protocol::Mode;
  auto mode = Mode::automatic;
  for (const auto* each = &session; each != nullptr; each = each->parent) {
    // If an ancestor's file has gone, so has the knowledge of what it allowed.
    const auto agent = catalog->find(each->agent());
    const auto agent_mode = agent ? (*agent)->permission_mode.value_or(mode) : Mode::read_only;
    mode = std::min({mode, agent_mode, each->info.mode.value_or(mode)});
  }
  return mode;
}

const permission::Rules& Scope::tools_of(const Session& session) const {
  static const permission::Rules none{{{"*", permission::Access::deny, "an agent file that has gone"}}};
  if (session.info.inherits_tools && session.parent != nullptr) return tools_of(*session.parent);
  const auto agent = catalog->find(session.agent());
  return agent ? (*agent)->tools : none;
}

}  // namespace subagentd
