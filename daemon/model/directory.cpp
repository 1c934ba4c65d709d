#include "model/directory.hpp"

#include <algorithm>

#include "config/vendors.hpp"
#include "model/discovery.hpp"
#include "model/model_files.hpp"
#include "model/prices.hpp"
#include "model/resolver.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_preferences = 16;

void add_once(std::vector<Model>& models, const Model& model) {
  if (std::ranges::count(models, model.name(), &Model::name) == 0) models.push_back(model);
}

/// The first of the settings' list that can be used, and the rest of them to fail over to.
Task<Result<ModelChoice>> default_choice(Resolver& resolver, const ModelSettings& settings) {
  auto names = settings.fallbacks;
  names.insert(names.begin(), settings.model);
  ModelChoice choice;
  std::optional<Error> first_error;
  for (const auto& name : names) {
    const auto model = co_await resolver.users_choice(name);
    if (model) {
      add_once(choice.models, *model);
      continue;
    }
    choice.notices.push_back(fmt::format("The model {} is passed over. {}", name, model.error().message));
    if (!first_error) first_error = model.error();
  }
  if (choice.models.empty() && first_error) co_return failure(*first_error);
  co_return choice;
}

/// `usual` is what the agent has if its file names nothing that can be used.
Task<Result<ModelChoice>> agents_choice(Resolver& resolver, const ModelWish& wish, Result<ModelChoice> usual) {
  const auto* home = usual ? &usual->models[0].provider : nullptr;
  ModelChoice choice;
  bool has_first_wish = false;
  for (const auto& name : wish.preferred.first(std::min(wish.preferred.size(), max_preferences))) {
    const bool is_first = &name == wish.preferred.data();
    if (text::same_ignoring_case(name, "inherit")) {
      for (const auto& model : usual.value_or(ModelChoice()).models) add_once(choice.models, model);
      has_first_wish |= is_first;
      continue;
    }
    const auto match = co_await resolver.files_wish(name, wish.preferred_is_trusted, home);
    if (match) add_once(choice.models, match->model);
    has_first_wish |= is_first && match && match->is_exact;
  }
  if (choice.models.empty() && !usual) co_return usual;
  if (choice.models.empty()) choice = std::move(*usual);
  if (!has_first_wish) {
    choice.notices.push_back(
        fmt::format("Using {} in place of \"{}\". An alias in the settings can say which model that is{}.",
                    choice.models[0].name(), text::summary(wish.preferred[0], 120),
                    wish.preferred_is_trusted ? "" : "; a project's own choice needs `subagentd trust`"));
  }
  co_return choice;
}

}  // namespace

Task<Result<ModelChoice>> ModelDirectory::choose(ModelWish wish, const ModelSettings& settings,
                                                 const Environment& env) {
  Resolver resolver(listings_, settings, env);
  Result<ModelChoice> choice = ModelChoice{{wish.inherited.begin(), wish.inherited.end()}};
  if (!wish.chosen.empty()) {
    const auto model = co_await resolver.users_choice(wish.chosen);
    choice = model.map([](const Model& only) { return ModelChoice{{only}}; });
  } else {
    if (wish.inherited.empty()) choice = co_await default_choice(resolver, settings);
    if (!wish.preferred.empty()) choice = co_await agents_choice(resolver, wish, std::move(choice));
  }
  if (!choice) co_return choice;
  // Ollama must be told a window with each request.
  for (const auto& model : choice->models) {
    if (model.provider.api == Api::ollama && !model.set_facts.context_window)
      co_await model.listing->describe(model, env);
  }
  co_return choice;
}

Task<protocol::ListModels::Reply> ModelDirectory::list(const ModelSettings& settings, const Environment& env) {
  protocol::ListModels::Reply known;
  const auto add = [&](std::string_view name) {
    if (std::ranges::find(known.models, name) == known.models.end()) known.models.emplace_back(name);
  };
  if (!settings.model.empty())
    add(known.default_model.emplace(Resolver(listings_, settings, env).without_alias(settings.model)));
  for (const auto& name : settings.fallbacks) add(name);
  for (const auto& provider : settings.providers) {
    for (const auto& id : provider.models) add(fmt::format("{}/{}", provider.name, id));
    const auto any = listings_.model_of(provider, "", env);
    if (!any || provider.api != Api::ollama || !provider.models.empty()) continue;
    co_await any->listing->refresh(*any, env, std::chrono::seconds(0), std::stop_token());
    for (const auto& entry : any->listing->entries()) add(fmt::format("{}/{}", provider.name, entry.id));
  }
  const auto list_downloaded = [&] { return model_files::ids(env); };
  const auto downloaded = co_await loop::offload(list_downloaded);
  for (const auto& id : downloaded) add(fmt::format("{}/{}", own_vendor, id));
  for (const auto& [alias, name] : settings.aliases) add(name);
  for (const auto& vendor : vendors()) {
    if (vendor.key_variable_in(env).empty() || vendor.default_model.empty()) continue;
    add(fmt::format("{}/{}", vendor.name, vendor.default_model));
    if (vendor.id_prefix.empty()) continue;
    for (const auto id : known_ids(vendor.id_prefix)) add(fmt::format("{}/{}", vendor.name, id));
  }
  co_return known;
}

Task<std::optional<std::string>> ModelDirectory::settle_default(ModelSettings& settings, const Environment& env) {
  if (settings.model_from_environment) {
    co_return fmt::format("Using the model {} at {}, from SUBAGENTD_MODEL and SUBAGENTD_BASE_URL.",
                          text::trim(env["SUBAGENTD_MODEL"]),
                          origin_of(settings.providers.back().base_url).value_or(""));
  }
  if (!settings.model.empty()) co_return std::nullopt;
  auto found = co_await discover(listings_, settings, env);
  if (!found) co_return std::nullopt;
  settings.providers.assign(1, found->provider);
  if (found->id.empty()) co_return std::nullopt;
  settings.model = fmt::format("{}/{}", found->provider.name, found->id);
  co_return std::move(found->announcement);
}

}  // namespace subagentd
