#pragma once

#include "model/listing.hpp"
#include "protocol/messages/agent_methods.hpp"

namespace subagentd {

/// What is known of the model that a turn should have. The first of these that gives one decides.
struct ModelWish {
  /// The user's own choice: provider/id, an alias, or an id of the default provider. It is an error if it gives none.
  std::string_view chosen;
  /// From the agent's file, in order of preference. One that gives none is passed over, with a notice.
  /// `inherit` stands for the next.
  std::span<const std::string> preferred;
  /// Whether that file may name a provider, or a model of it. If not, only the user's aliases count.
  bool preferred_is_trusted = false;
  /// The caller's. If there are none either, the default model.
  std::span<const Model> inherited;
};

struct ModelChoice {
  std::vector<Model> models;         ///< At least one. The others are failed over to, in order.
  std::vector<std::string> notices;  ///< No substitution is silent.
};

/// From the names that people use to models that can be called. Use it on the loop.
class ModelDirectory {
 public:
  explicit ModelDirectory(HttpClient& http) : listings_(http) {}

  /// If the settings name no model, looks for one and makes it the default. Says how the default was chosen, unless
  /// the settings file chose it.
  Task<std::optional<std::string>> settle_default(ModelSettings& settings, const Environment& env);

  Task<Result<ModelChoice>> choose(ModelWish wish, const ModelSettings& settings, const Environment& env);

  /// The names worth offering in a picker.
  Task<protocol::ListModels::Reply> list(const ModelSettings& settings, const Environment& env);

 private:
  Listings listings_;
};

}  // namespace subagentd
