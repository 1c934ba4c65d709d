#include "model/directory.hpp"

#include <algorithm>

#include "model/prices.hpp"
#include "protocol/json/value.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

/// Those of llama.cpp, vLLM and LM Studio. Not Ollama's: through this API it drops the start of a long conversation
/// without a word, so it must be the user's own choice.
constexpr std::array usual_ports{8080, 8000, 1234};
constexpr std::chrono::milliseconds probe_patience{1500};
constexpr std::size_t max_model_list_bytes = 4 << 20;

const ProviderSettings* provider_named(std::string_view name, const ModelSettings& settings) {
  const auto found = std::ranges::find_if(
      settings.providers, [&](const auto& provider) { return text::same_ignoring_case(provider.name, name); });
  return found == settings.providers.end() ? nullptr : &*found;
}

std::string_view without_alias(std::string_view name, const ModelSettings& settings) {
  const auto alias = settings.aliases.find(text::lower(name));
  return alias == settings.aliases.end() ? name : alias->second;
}

/// Takes "provider/" off `name`, if it has that.
const ProviderSettings* take_provider(std::string_view& name, const ModelSettings& settings) {
  auto id = name;
  const auto* provider = provider_named(text::take_until(id, '/'), settings);
  if (provider == nullptr || id.empty()) return nullptr;
  name = id;
  return provider;
}

const ProviderSettings* default_provider(const ModelSettings& settings) {
  auto name = without_alias(settings.model, settings);
  if (const auto* provider = take_provider(name, settings)) return provider;
  return settings.providers.size() == 1 ? settings.providers.data() : nullptr;
}

Result<std::string> key_of(const ProviderSettings& provider, const Environment& env) {
  if (provider.api_key_env.empty()) return "";
  const auto key = text::trim(env[provider.api_key_env]);
  if (key.empty()) {
    return failure(ErrorCode::bad_settings, "The provider \"{}\" takes its key from {}, which is not set.",
                   provider.name, provider.api_key_env);
  }
  // It goes into a header, where a line end would begin another.
  if (!std::ranges::all_of(key, [](unsigned char byte) { return byte >= ' ' && byte < 0x7F; })) {
    return failure(ErrorCode::bad_settings, "The key in {} holds a line end, or a character that is not ASCII.",
                   provider.api_key_env);
  }
  return std::string(key);
}

/// Fills in the provider's `models` from its own list, and the context window of the first where the list says.
Task<> ask_for_models(ProviderSettings& provider, const Environment& env, HttpClient& http) {
  HttpRequest request{.url = provider.base_url + "/models", .idle_limit = probe_patience, .env = env};
  if (const auto key = key_of(provider, env); key && !key->empty())
    request.headers.push_back("Authorization: Bearer " + *key);
  const auto response = http.send(std::move(request));
  // Whatever else is on the port may answer slowly, and for ever.
  std::stop_source deadline;
  loop::Timer timer;
  timer.start(probe_patience, [&] { deadline.request_stop(); });
  const auto body = co_await response->read_all(max_model_list_bytes, deadline.get_token());

  const auto list = JsonDocument::parse(body.value_or(""));
  if (!list || response->status() != 200) co_return;
  for (const auto model : list->root()["data"].items()) {
    const auto id = model["id"].string();
    if (model["object"].string() != "model" || id.find("embed") != std::string_view::npos) continue;
    provider.models.emplace_back(id);
    for (const auto window : {model["meta"]["n_ctx"], model["max_model_len"]}) {
      if (window.integer()) provider.facts_by_model[std::string(id)].context_window = window.integer();
    }
  }
}

Result<Model> resolve_model(std::string_view name, const ModelSettings& settings, const Environment& env) {
  if (name.empty()) name = settings.model;
  if (settings.providers.empty()) {
    return failure(ErrorCode::no_model,
                   "No model is set up, and none was found on this machine. Start a server such as llama.cpp's on port "
                   "8080; or set SUBAGENTD_BASE_URL, SUBAGENTD_MODEL and SUBAGENTD_API_KEY; or add a provider to {}.",
                   settings.user_file);
  }
  if (name.empty()) {
    return failure(ErrorCode::no_model, "No model is chosen. Set SUBAGENTD_MODEL, or `model` in {}.",
                   settings.user_file);
  }
  auto id = without_alias(name, settings);
  const auto* provider = take_provider(id, settings);
  // Ids such as Qwen/Qwen3 have a slash of their own, but in the settings it is more likely a misspelt provider.
  const bool must_name_provider = name == settings.model && id.find('/') != std::string_view::npos;
  if (provider == nullptr && !must_name_provider) provider = default_provider(settings);
  if (provider == nullptr) {
    std::vector<std::string_view> known;
    for (const auto& each : settings.providers) known.emplace_back(each.name);
    return failure(ErrorCode::bad_settings, "The model \"{}\" does not begin with the name of a provider in {}. {}",
                   text::summary(id, 120), settings.user_file, text::suggest(id.substr(0, id.find('/')), known));
  }
  return key_of(*provider, env).map([&](const std::string& key) {
    const auto own = provider->facts_by_model.find(id);
    const auto set = own == provider->facts_by_model.end() ? provider->facts : own->second.or_else(provider->facts);
    return Model{*provider, std::string(id), key, set.or_else(known_facts(id))};
  });
}

}  // namespace

Task<Result<ModelChoice>> ModelDirectory::choose(ModelWish wish, const ModelSettings& settings,
                                                 const Environment& env) {
  ModelChoice choice;
  for (const auto& name : wish.chosen.empty() ? wish.preferred : std::span<const std::string>()) {
    auto id = std::string_view(name);
    const bool is_known = settings.aliases.contains(text::lower(name)) ||
                          (wish.preferred_is_trusted && take_provider(id, settings) != nullptr);
    if (!is_known) continue;
    if (auto model = resolve_model(name, settings, env)) choice.models.push_back(std::move(*model));
  }
  if (!choice.models.empty()) co_return choice;
  if (wish.chosen.empty()) choice.models.assign(wish.inherited.begin(), wish.inherited.end());
  if (choice.models.empty()) {
    auto model = resolve_model(wish.chosen, settings, env);
    if (!model) co_return failure(model.error());
    choice.models.push_back(std::move(*model));
  }
  if (wish.chosen.empty() && !wish.preferred.empty()) {
    choice.notices.push_back(
        fmt::format("Using {} in place of \"{}\". An alias in the settings can say which model that is.",
                    choice.models[0].name(), wish.preferred[0]));
  }
  co_return choice;
}

Task<protocol::ListModels::Reply> ModelDirectory::list(const ModelSettings& settings, const Environment& /*env*/) {
  protocol::ListModels::Reply known;
  const auto add = [&](std::string_view name) {
    if (std::ranges::find(known.models, name) == known.models.end()) known.models.emplace_back(name);
  };
  if (!settings.model.empty()) add(known.default_model.emplace(without_alias(settings.model, settings)));
  for (const auto& provider : settings.providers) {
    for (const auto& id : provider.models) add(fmt::format("{}/{}", provider.name, id));
  }
  for (const auto& [alias, name] : settings.aliases) add(name);
  co_return known;
}

Task<std::optional<std::string>> ModelDirectory::settle_default(ModelSettings& settings, const Environment& env) {
  if (settings.model_from_environment) {
    co_return fmt::format("Using the model {} at {}, from SUBAGENTD_MODEL and SUBAGENTD_BASE_URL.",
                          text::trim(env["SUBAGENTD_MODEL"]),
                          origin_of(settings.providers.back().base_url).value_or(""));
  }
  if (!settings.model.empty() || settings.providers.size() > 1) co_return std::nullopt;

  auto candidates = settings.providers;
  const bool searching = candidates.empty();
  for (const int port : usual_ports) {
    if (searching) candidates.push_back({.name = "local", .base_url = fmt::format("http://127.0.0.1:{}/v1", port)});
  }
  for (auto& provider : candidates) {
    if (provider.models.empty()) co_await ask_for_models(provider, env, http_);
    const auto& ids = provider.models;
    // A hosted provider lists many, and the first is no better a guess than any.
    if (ids.empty() || (!searching && ids.size() > 1)) continue;
    const auto wanted = text::trim(env["SUBAGENTD_MODEL"]);
    const auto id = wanted.empty() ? std::string_view(ids.front()) : wanted;
    settings.providers.assign(1, provider);
    settings.model = fmt::format("{}/{}", provider.name, id);
    co_return fmt::format("Using the model {}, found at {}.", id, origin_of(provider.base_url).value_or(""));
  }
  co_return std::nullopt;
}

}  // namespace subagentd
