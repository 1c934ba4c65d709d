#pragma once

#include <map>
#include <optional>

#include "base/environment.hpp"
#include "config/model_facts.hpp"

namespace subagentd {

enum class Api : std::uint8_t { openai_chat };
constexpr auto names_of(Api) { return names("openai-chat"); }

struct ProviderSettings {
  std::string name;
  Api api = Api::openai_chat;
  std::string base_url;
  std::string api_key_env;
  std::int64_t max_concurrent = 256;
  ModelFacts facts;                 ///< Of all its models.
  std::vector<std::string> models;  ///< To offer in pickers.
  std::map<std::string, ModelFacts, std::less<>> facts_by_model;
};

/// The settings that say which models there are, and how to reach them.
struct ModelSettings {
  std::string user_file;  ///< For messages.
  std::string model;      ///< Empty if nothing names one.
  bool model_from_environment = false;
  std::vector<ProviderSettings> providers;
  std::map<std::string, std::string> aliases;  ///< By lower-case name.

  /// The variables that hold keys, which commands must not see.
  std::vector<std::string> key_variables() const;
};

inline constexpr auto model_setting_names = names("model", "providers", "aliases");

/// Reads the setting `name`, one of the above. What it names replaces what an earlier file gave that name.
Parsed<void> read_model_setting(std::string_view name, const Yaml& entry, ModelSettings& settings);

/// Adds the providers that the environment defines, once the files have been read.
Result<void> add_environment_providers(const Environment& env, ModelSettings& settings,
                                       std::vector<std::string>& warnings);

}  // namespace subagentd
