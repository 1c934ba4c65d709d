#pragma once

#include "model/listing.hpp"

namespace subagentd {

/// Turns one name into one model, by one client's settings and environment, which must outlive it.
class Resolver {
 public:
  Resolver(Listings& listings, const ModelSettings& settings, const Environment& env)
      : listings_(listings), settings_(settings), env_(env) {}

  /// A name that the user gave: provider/id, an alias, or a model of the default provider. Empty for the default model.
  Task<Result<Model>> users_choice(std::string_view name);

  struct Match {
    Model model;
    bool is_exact = true;  ///< Else it only stands in for the model that was named.
  };
  /// A name from an agent's file, which was perhaps written for another tool. Aliases come first. If the file is
  /// trusted, the lists of `home`, the caller's provider, and of those in the settings are searched too.
  Task<std::optional<Match>> files_wish(std::string_view name, bool is_trusted, const ProviderSettings* home);

  std::string_view without_alias(std::string_view name) const;

 private:
  const ProviderSettings* provider_named(std::string_view name) const;
  const ProviderSettings* default_provider() const;
  Task<Result<Model>> model_of_vendor(std::string_view vendor, std::string_view id);
  Task<Result<Model>> model_of(const ProviderSettings& provider, std::string_view id);
  Task<std::vector<std::string>> ids_of(const ProviderSettings& provider);
  Task<std::optional<Match>> search(std::string_view name, std::vector<const ProviderSettings*> providers);
  Failure no_provider_for(std::string_view name) const;

  Listings& listings_;
  const ModelSettings& settings_;
  const Environment& env_;
};

}  // namespace subagentd
