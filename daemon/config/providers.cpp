#include "config/providers.hpp"

#include <algorithm>

#include "config/vendors.hpp"
#include "platform/http.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

bool is_variable_name(std::string_view name) {
  return std::ranges::all_of(name, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; });
}

/// A list of ids, or a map from each id to its facts.
Parsed<void> read_models(const Yaml& models, ProviderSettings& provider) {
  if (models.kind != Yaml::Kind::map) return assign(provider.models, models.texts());
  return for_each_entry(models, [&](const Yaml& model) {
    provider.models.push_back(model.key);
    return for_each_entry(model, [&](const Yaml& entry) {
      return entry.key_among(fact_names).and_then([&](std::string_view name) {
        return read_fact(name, entry, provider.facts_by_model[model.key]);
      });
    });
  });
}

Parsed<void> read_provider_field(const Yaml& entry, ProviderSettings& provider) {
  if (same_name(entry.key, "api_key"))
    return entry.problem("does not belong in a file. Name its variable in api_key_env.");
  const auto key = entry.key_among(names("api", "base_url", "api_key_env", "max_concurrent", "prompt_cache", "models",
                                         "context_window", "max_output", "price", "keep_loaded_seconds"));
  if (!key) return tl::unexpected(key.error());
  if (*key == "api") return assign(provider.api, entry.as<Api>());
  if (*key == "max_concurrent") return assign(provider.max_concurrent, entry.whole_number(1, 4096));
  if (*key == "keep_loaded_seconds") return assign(provider.keep_loaded_seconds, entry.whole_number(1, 86'400));
  if (std::ranges::count(fact_names, *key) > 0) return read_fact(*key, entry, provider.facts);
  if (*key == "prompt_cache") {
    return assign(provider.prompt_cache,
                  entry.value_among(names("false", "true")).map([](auto at) { return at == 1; }));
  }
  if (*key == "models") return read_models(entry, provider);
  if (*key == "api_key_env") {
    // It is not quoted back: it may be the key itself.
    if (!is_variable_name(entry.scalar)) return entry.problem("must be the name of a variable, such as MY_KEY.");
    return assign(provider.api_key_env, entry.text());
  }
  if (const auto url = base_url_of(entry.scalar, Api::openai_chat); !url) return entry.problem(url.error().message);
  return assign(provider.base_url, entry.text());
}

Parsed<void> read_provider(const Yaml& entry, ModelSettings& settings) {
  std::erase_if(settings.providers, [&](const auto& earlier) { return earlier.name == entry.key; });
  auto& provider = settings.providers.emplace_back();
  provider.name = entry.key;
  auto read = for_each_entry(entry, [&](const Yaml& field) { return read_provider_field(field, provider); });
  if (!read) return read;

  const auto* at = vendor_at(provider.base_url);
  const auto* vendor = at != nullptr ? at : vendor_named(provider.name);
  if (vendor == nullptr && provider.base_url.empty()) return entry.problem("needs a base_url.");
  if (vendor != nullptr) {
    provider.vendor = vendor->name;
    const bool names_api = std::ranges::any_of(entry.children, [](auto& field) { return same_name(field.key, "api"); });
    const bool stands_in_for_openai = vendor->name == "openai" && at == nullptr && !provider.base_url.empty();
    if (!names_api && !stands_in_for_openai) provider.api = vendor->api;
    if (at != nullptr && provider.api_key_env.empty()) provider.api_key_env = at->key_variables[0];
  }
  provider.base_url = base_url_of(provider.base_url, provider.api).value_or("");
  return {};
}

Parsed<void> read_default_model(const Yaml& entry, ModelSettings& settings) {
  settings.fallbacks.clear();
  if (entry.kind != Yaml::Kind::list) return assign(settings.model, entry.text());
  return entry.texts().map([&](const std::vector<std::string>& models) {
    if (models.empty()) return;
    settings.model = models.front();
    settings.fallbacks.assign(models.begin() + 1, models.end());
  });
}

}  // namespace

Result<std::string> base_url_of(std::string_view url, Api api) {
  url = text::trim(url);
  while (url.ends_with('/')) url.remove_suffix(1);
  const auto drop = [&](std::initializer_list<std::string_view> endings) {
    for (const auto ending : endings) {
      if (url.ends_with(ending)) url.remove_suffix(ending.size());
    }
  };
  drop({"/chat/completions", "/responses", "/messages"});
  if (api == Api::anthropic) drop({"/v1"});
  if (api == Api::ollama) drop({"/chat", "/api", "/v1"});
  return origin_of(std::string(url)).map([&](const auto&) {
    return fmt::format("{}{}", url, api == Api::anthropic ? "/v1" : "");
  });
}

std::vector<std::string> ModelSettings::key_variables() const {
  std::vector<std::string> variables{"SUBAGENTD_API_KEY", "ANTHROPIC_CUSTOM_HEADERS"};
  for (const auto& provider : providers) variables.push_back(provider.api_key_env);
  for (const auto& vendor : vendors())
    variables.insert(variables.end(), vendor.key_variables.begin(), vendor.key_variables.end());
  std::erase(variables, "");
  return variables;
}

Parsed<void> read_model_setting(std::string_view name, const Yaml& entry, ModelSettings& settings) {
  if (name == "model") return read_default_model(entry, settings);
  return for_each_entry(entry, [&](const Yaml& item) {
    return name == "providers" ? read_provider(item, settings)
                               : assign(settings.aliases[text::lower(item.key)], item.text());
  });
}

Result<void> add_environment_providers(const Environment& env, ModelSettings& settings,
                                       std::vector<std::string>& warnings) {
  for (auto& provider : settings.providers) {
    if (!provider.base_url.empty()) continue;
    if (auto located = vendor_named(provider.vendor)->locate(provider, env); !located) return located;
  }
  const auto model = text::trim(env["SUBAGENTD_MODEL"]);
  if (env["SUBAGENTD_BASE_URL"].empty()) return {};
  const auto url = base_url_of(env["SUBAGENTD_BASE_URL"], Api::openai_chat);
  if (!url) return failure(ErrorCode::bad_settings, "SUBAGENTD_BASE_URL {}", url.error().message);
  const auto* key = env["SUBAGENTD_API_KEY"].empty() ? "" : "SUBAGENTD_API_KEY";
  settings.providers.push_back({.name = "env", .base_url = *url, .api_key_env = key});
  if (const auto* vendor = vendor_at(*url)) settings.providers.back().vendor = vendor->name;
  if (settings.model.empty() && !model.empty()) {
    settings.model = fmt::format("env/{}", model);
    settings.model_from_environment = true;
  } else if (!model.empty()) {
    warnings.push_back(
        fmt::format("{} names a model, so SUBAGENTD_MODEL is not the default. To use it, choose "
                    "the model env/{}.",
                    settings.user_file, model));
  }
  return {};
}

}  // namespace subagentd
