#include "model/discovery.hpp"

#include "config/vendors.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

/// Those of llama.cpp, vLLM and LM Studio.
constexpr std::array usual_ports{8080, 8000, 1234};
/// A local server works on a few requests at a time. The rest would wait in its queue, silent, until they seemed dead.
constexpr std::int64_t local_max_concurrent = 8;
constexpr std::size_t max_models_described = 16;

std::string whereabouts(const ProviderSettings& provider) {
  return provider.runs_here ? "on this machine" : "at " + origin_of(provider.base_url).value_or("");
}

class Search {
 public:
  Search(Listings& listings, const Environment& env)
      : listings_(listings), env_(env), wanted_(text::trim(env["SUBAGENTD_MODEL"])) {}

  /// A hosted provider lists many models, and the first is no better a guess than any.
  Task<Discovery> at_known(ProviderSettings provider) {
    const auto* vendor = vendor_named(provider.vendor);
    std::string id(wanted_);
    if (id.empty() && provider.models.empty() && vendor != nullptr) id = vendor->default_model;
    if (id.empty() && provider.models.empty()) co_await fill_in_models(provider);
    if (id.empty() && (provider.models.size() == 1 || (provider.runs_here && !provider.models.empty())))
      id = provider.models[0];
    const auto key = provider.api_key_env.empty() ? "" : fmt::format(", with the key in {}", provider.api_key_env);
    auto announcement = fmt::format("Using the model {} {}{}.", id, whereabouts(provider), key);
    co_return Discovery{std::move(provider), std::move(id), std::move(announcement)};
  }

  Task<std::optional<Discovery>> on_this_machine() {
    for (auto& provider : local_servers()) {
      co_await fill_in_models(provider);
      if (provider.models.empty()) continue;
      std::string id(wanted_);
      if (id.empty()) id = co_await first_that_calls_tools(provider);
      auto announcement = fmt::format("Using the model {}, found {}.", id, whereabouts(provider));
      co_return Discovery{std::move(provider), std::move(id), std::move(announcement)};
    }
    co_return std::nullopt;
  }

 private:
  std::vector<ProviderSettings> local_servers() const {
    std::vector<ProviderSettings> servers;
    for (const int port : usual_ports)
      servers.push_back({.name = "local", .base_url = fmt::format("http://127.0.0.1:{}/v1", port)});
    ProviderSettings ollama{.name = "ollama", .api = Api::ollama};
    if (vendor_named("ollama")->locate(ollama, env_)) servers.push_back(std::move(ollama));
    for (auto& server : servers) server.max_concurrent = local_max_concurrent;
    ProviderSettings own{.name = std::string(own_vendor)};
    if (vendor_named(own_vendor)->locate(own, env_)) servers.push_back(std::move(own));
    return servers;
  }

  Task<> fill_in_models(ProviderSettings& provider) {
    const auto any = listings_.model_of(provider, "", env_);
    if (!any) co_return;
    co_await any->listing->refresh(*any, env_, std::chrono::seconds(0), std::stop_token());
    for (const auto& entry : any->listing->entries()) provider.models.push_back(entry.id);
  }

  /// Only Ollama says. If none can, the first is chosen, and its refusal tells the user why.
  Task<std::string> first_that_calls_tools(const ProviderSettings& provider) {
    const auto count = provider.api == Api::ollama ? std::min(provider.models.size(), max_models_described) : 0;
    for (const auto& id : std::span(provider.models).first(count)) {
      const auto model = listings_.model_of(provider, id, env_);
      if (!model) break;
      const bool calls_tools = co_await model->listing->describe(*model, env_);
      if (calls_tools) co_return id;
    }
    co_return provider.models.front();
  }

  Listings& listings_;
  const Environment& env_;
  std::string_view wanted_;
};

}  // namespace

Task<std::optional<Discovery>> discover(Listings& listings, const ModelSettings& settings, const Environment& env) {
  Search search(listings, env);
  if (settings.providers.size() > 1) co_return std::nullopt;
  if (settings.providers.size() == 1) co_return co_await search.at_known(settings.providers[0]);
  for (const auto& vendor : vendors()) {
    if (vendor.key_variable_in(env).empty()) continue;
    ProviderSettings provider{.name = std::string(vendor.name), .api = vendor.api};
    if (vendor.locate(provider, env)) co_return co_await search.at_known(std::move(provider));
  }
  co_return co_await search.on_this_machine();
}

}  // namespace subagentd
