#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "permission/rules.hpp"

namespace subagentd {

enum class Api : std::uint8_t { openai_chat };
constexpr auto names_of(Api) { return names("openai-chat"); }

struct ProviderSettings {
  std::string name;
  Api api = Api::openai_chat;
  std::string base_url;
  std::string api_key_env;
  std::int64_t max_concurrent = 256;
  std::optional<std::int64_t> context_window;
  std::vector<std::string> models;  ///< To offer in pickers.
};

/// For one turn of a root, with all that it delegates.
struct Limits {
  std::int64_t max_depth = 3;
  std::int64_t max_sessions = 500;
  std::int64_t max_steps = 200;  ///< Of each session.
  std::int64_t max_tokens = 50'000'000;
  std::int64_t stream_idle_seconds = 120;
};

/// The user's file, narrowed by the project's, with the environment filling in for a model.
struct Settings {
  std::string user_file;
  std::string model;  ///< Empty if nothing names one.
  bool model_from_environment = false;
  std::vector<ProviderSettings> providers;
  std::map<std::string, std::string> aliases;  ///< By lower-case name.
  protocol::Mode mode = protocol::Mode::ask;
  permission::Rules user_rules{.trusted = true};
  permission::Rules project_rules;
  Limits limits;
  std::vector<std::string> warnings;
};

/// Blocks. An error names the file and the line.
Result<Settings> load_settings(const Environment& env, std::string_view workspace);

}  // namespace subagentd
