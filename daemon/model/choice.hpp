#pragma once

#include "model/model.hpp"
#include "platform/http.hpp"

/// From the names that people use to a model that can be called.
namespace subagentd {

/// `name` is provider/id, an alias, or an id of the default provider. Empty means the default model.
Result<Model> resolve_model(std::string_view name, const Settings& settings, const Environment& env);

/// The names worth offering in a picker.
protocol::ListModels::Reply known_models(const Settings& settings);

/// If the settings name no model, asks their provider, or else the usual local ports, for one, and makes it the
/// default. Says how the default was chosen, unless the settings file chose it.
Task<std::optional<std::string>> settle_default_model(Settings& settings, const Environment& env, HttpClient& http);

}  // namespace subagentd
