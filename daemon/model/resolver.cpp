#include "model/resolver.hpp"

#include <algorithm>

#include "config/vendors.hpp"
#include "model/names.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

struct Qualified {
  std::string_view provider;  ///< Empty if the name has no slash.
  std::string_view id;
};

Qualified split(std::string_view name) {
  auto id = name;
  const auto provider = text::take_until(id, '/');
  return id.empty() ? Qualified{"", name} : Qualified{provider, id};
}

bool has_key(std::string_view vendor_name, const Environment& env) {
  const auto* vendor = vendor_named(vendor_name);
  return vendor != nullptr && !vendor->key_variable_in(env).empty();
}

/// The vendor whose own models have such ids, if its key is set.
const Vendor* keyed_maker_of(std::string_view id, const Environment& env) {
  const bool is_claude = id.find('/') == std::string_view::npos && !model_names::family_of(id).empty();
  for (const auto& vendor : vendors()) {
    const bool made_it =
        !vendor.id_prefix.empty() && (is_claude ? vendor.api == Api::anthropic : id.starts_with(vendor.id_prefix));
    if (made_it && !vendor.key_variable_in(env).empty()) return &vendor;
  }
  return nullptr;
}

/// A vendor that makes models serves only its own.
bool cannot_serve(const ProviderSettings& provider, std::string_view name, const Environment& env) {
  const auto* host = vendor_at(provider.base_url);
  if (host == nullptr || host->id_prefix.empty()) return false;
  const auto* maker = keyed_maker_of(name, env);
  return vendor_named(split(name).provider) != nullptr || (maker != nullptr && maker != host);
}

/// No provider has such an id, so it is worth a look at the provider's list.
bool is_nickname(std::string_view name) {
  return name.find(' ') != std::string_view::npos || text::same_ignoring_case(name, model_names::family_of(name));
}

}  // namespace

Task<Result<Model>> Resolver::users_choice(std::string_view name) {
  if (name.empty()) name = settings_.model;
  // Ids such as Qwen/Qwen3 have a slash of their own, but in the settings it is more likely a misspelt provider.
  const bool is_set = name == settings_.model || std::ranges::count(settings_.fallbacks, name) > 0;
  name = without_alias(name);
  const auto [prefix, id] = split(name);
  if (const auto* provider = provider_named(prefix)) co_return co_await model_of(*provider, id);

  const auto* usual = name.empty() || (is_set && !prefix.empty()) ? nullptr : default_provider();
  if (usual != nullptr && cannot_serve(*usual, name, env_)) usual = nullptr;
  if (const auto* vendor = vendor_named(prefix)) {
    // Gateways and local servers have ids such as openai/gpt-oss-20b too, and that must not go to OpenAI.
    bool is_vendors = usual == nullptr || vendor->key_variables[0].empty() || has_key(prefix, env_);
    if (is_vendors && usual != nullptr) {
      const auto ids = co_await ids_of(*usual);
      is_vendors = std::ranges::count(ids, name) == 0;
    }
    if (is_vendors) co_return co_await model_of_vendor(prefix, id);
  }
  if (usual != nullptr) co_return co_await model_of(*usual, name);
  if (const auto* maker = keyed_maker_of(name, env_)) co_return co_await model_of_vendor(maker->name, name);
  co_return no_provider_for(name);
}

Task<std::optional<Resolver::Match>> Resolver::files_wish(std::string_view name, bool is_trusted,
                                                          const ProviderSettings* home) {
  const auto prefix = split(name).provider;
  const bool names_provider = provider_named(prefix) != nullptr || has_key(prefix, env_);
  if (without_alias(name) != name || (is_trusted && names_provider)) {
    auto model = co_await users_choice(name);
    if (model) co_return Match{std::move(*model)};
    co_return std::nullopt;
  }
  std::optional<Match> match;
  if (is_trusted) {
    std::vector<const ProviderSettings*> providers;
    if (home != nullptr) providers.push_back(home);
    for (const auto& provider : settings_.providers) {
      if (home == nullptr || provider.name != home->name) providers.push_back(&provider);
    }
    match = co_await search(name, std::move(providers));
  }
  // The user's own idea of what stands in for a family beats ours.
  const auto family = model_names::family_of(name);
  if ((!match || !match->is_exact) && without_alias(family) != family) {
    auto model = co_await users_choice(family);
    if (model) co_return Match{std::move(*model), false};
  }
  co_return match;
}

Task<std::optional<Resolver::Match>> Resolver::search(std::string_view name,
                                                      std::vector<const ProviderSettings*> providers) {
  const auto family = model_names::family_of(name);
  std::optional<Match> stand_in;
  for (const auto* provider : providers) {
    const auto ids = co_await ids_of(*provider);
    auto id = model_names::same_model(name, ids);
    const bool is_exact = !id.empty() || text::same_ignoring_case(name, family);
    if (id.empty()) id = model_names::newest_of(family, ids);
    if (id.empty() || (stand_in && !is_exact)) continue;
    auto model = listings_.model_of(*provider, id, env_);
    if (model && is_exact) co_return Match{std::move(*model)};
    if (model) stand_in = {std::move(*model), false};
  }
  co_return stand_in;
}

Task<Result<Model>> Resolver::model_of_vendor(std::string_view vendor, std::string_view id) {
  const auto& known = *vendor_named(vendor);
  ProviderSettings provider{.name = std::string(known.name), .api = known.api};
  if (auto located = known.locate(provider, env_); !located) co_return failure(located.error());
  co_return co_await model_of(provider, id);
}

Task<Result<Model>> Resolver::model_of(const ProviderSettings& provider, std::string_view id) {
  if (is_nickname(id)) {
    std::vector only{&provider};
    auto match = co_await search(id, std::move(only));
    if (match && match->is_exact) co_return std::move(match->model);
  }
  co_return listings_.model_of(provider, id, env_);
}

Task<std::vector<std::string>> Resolver::ids_of(const ProviderSettings& provider) {
  auto ids = provider.models;
  const auto any = listings_.model_of(provider, "", env_);
  if (!any) co_return ids;
  co_await any->listing->refresh(*any, env_, Listing::usual_max_age, std::stop_token());
  for (const auto& entry : any->listing->entries()) ids.push_back(entry.id);
  co_return ids;
}

std::string_view Resolver::without_alias(std::string_view name) const {
  const auto alias = settings_.aliases.find(text::lower(name));
  return alias == settings_.aliases.end() ? name : alias->second;
}

const ProviderSettings* Resolver::provider_named(std::string_view name) const {
  const auto found = std::ranges::find_if(
      settings_.providers, [&](const auto& provider) { return text::same_ignoring_case(provider.name, name); });
  return found == settings_.providers.end() ? nullptr : &*found;
}

const ProviderSettings* Resolver::default_provider() const {
  if (const auto* provider = provider_named(split(without_alias(settings_.model)).provider)) return provider;
  return settings_.providers.size() == 1 ? settings_.providers.data() : nullptr;
}

Failure Resolver::no_provider_for(std::string_view name) const {
  if (settings_.providers.empty()) {
    return failure(ErrorCode::no_model,
                   "No model is set up, and none was found on this machine. Run `subagentd setup`; or set a "
                   "vendor's key, such as "
                   "ANTHROPIC_API_KEY or OPENAI_API_KEY; or start Ollama or llama.cpp's server; or set "
                   "SUBAGENTD_BASE_URL, SUBAGENTD_MODEL and SUBAGENTD_API_KEY; or add a provider to {}.",
                   settings_.user_file);
  }
  if (name.empty()) {
    return failure(ErrorCode::no_model, "No model is chosen. Set SUBAGENTD_MODEL, or `model` in {}.",
                   settings_.user_file);
  }
  std::vector<std::string_view> known;
  for (const auto& each : settings_.providers) known.emplace_back(each.name);
  return failure(ErrorCode::bad_settings, "The model \"{}\" does not begin with the name of a provider in {}. {}",
                 text::summary(name, 120), settings_.user_file, text::suggest(name.substr(0, name.find('/')), known));
}

}  // namespace subagentd
