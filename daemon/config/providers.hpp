#pragma once

#include <map>
#include <optional>

#include "base/environment.hpp"
#include "config/model_facts.hpp"

namespace subagentd {

enum class Api : std::uint8_t { openai_chat, openai_responses, anthropic, ollama };
constexpr auto names_of(Api) { return names("openai-chat", "openai-responses", "anthropic", "ollama"); }

struct ProviderSettings {
  std::string name;
  Api api = Api::openai_chat;
  std::string base_url;
  std::string api_key_env;
  std::int64_t max_concurrent = 256;
  std::string vendor;  ///< Whose habits it has, by its name or its address. Empty if it is none of vendors.hpp.
  std::optional<bool> prompt_cache;  ///< Whether a shared prefix is worth waiting for. By default, as its API suggests.
  /// Its models are files, which the daemon serves with llama.cpp, each until it has been idle for so long.
  bool runs_here = false;
  std::int64_t keep_loaded_seconds = 600;
  ModelFacts facts;                 ///< Of all its models.
  std::vector<std::string> models;  ///< To offer in pickers.
  std::map<std::string, ModelFacts, std::less<>> facts_by_model;
};

/// The settings that say which models there are, and how to reach them.
struct ModelSettings {
  std::string user_file;               ///< For messages.
  std::string model;                   ///< Empty if nothing names one.
  std::vector<std::string> fallbacks;  ///< The rest of `model`, if that is a list.
  bool model_from_environment = false;
  std::vector<ProviderSettings> providers;
  std::map<std::string, std::string> aliases;  ///< By lower-case name.

  /// The variables that hold keys, which commands must not see.
  std::vector<std::string> key_variables() const;
};

/// `url` as the API's paths are added to it. People paste the address of an endpoint as often as that of the API.
Result<std::string> base_url_of(std::string_view url, Api api);

inline constexpr auto model_setting_names = names("model", "providers", "aliases");

/// Reads the setting `name`, one of the above. What it names replaces what an earlier file gave that name.
Parsed<void> read_model_setting(std::string_view name, const Yaml& entry, ModelSettings& settings);

/// Once the files have been read: adds the provider that SUBAGENTD_BASE_URL defines, and gives an address to each that
/// has only a vendor's name.
Result<void> add_environment_providers(const Environment& env, ModelSettings& settings,
                                       std::vector<std::string>& warnings);

}  // namespace subagentd
