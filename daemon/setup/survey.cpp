#include "setup/survey.hpp"

#include "config/vendors.hpp"
#include "engine/scope.hpp"
#include "model/model_files.hpp"
#include "setup/download.hpp"

namespace subagentd::setup {

Task<Result<protocol::SurveySetup::Reply>> survey(Services& services, std::string workspace, Environment env) {
  const auto scope = co_await Scope::load(services.store, env, std::move(workspace));
  if (!scope) co_return failure(scope.error());
  auto& settings = (*scope)->settings.models;
  protocol::SurveySetup::Reply reply{.offer = usual_offer(env),
                                     .server_folder = model_files::server_folder(env),
                                     .settings_file = settings.user_file,
                                     .mode = (*scope)->settings.mode};
  for (const auto& vendor : vendors()) {
    if (vendor.key_variables[0].empty()) continue;
    reply.vendors.push_back(
        {std::string(vendor.name), std::string(vendor.key_variables[0]), !vendor.key_variable_in(env).empty()});
  }
  const auto look = [&] { return find_server(env); };
  if (auto server = co_await loop::offload(look)) reply.server = std::move(*server);

  const auto announcement = co_await services.directory.settle_default(settings, env);
  const auto choice = co_await services.directory.choose(ModelWish(), settings, env);
  reply.has_provider = !settings.providers.empty() || !settings.model.empty();
  if (choice) reply.model = choice->models[0].name();
  reply.explanation = choice ? announcement.value_or(fmt::format("The settings choose the model {}.", *reply.model))
                             : choice.error().message;
  co_return reply;
}

}  // namespace subagentd::setup
