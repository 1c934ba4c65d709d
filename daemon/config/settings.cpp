#include "config/settings.hpp"

#include <algorithm>

#include "config/rules_yaml.hpp"
#include "platform/files.hpp"
#include "platform/http.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr auto setting_names = names("model", "providers", "aliases", "mode", "permission", "limits");

struct LimitField {
  std::int64_t Limits::* member;
  std::int64_t least;
  std::int64_t most;
};
constexpr auto limit_names = names("max_depth", "max_sessions", "max_steps", "max_tokens", "stream_idle_seconds");
constexpr std::array<LimitField, limit_names.size()> limit_fields{{{&Limits::max_depth, 0, 32},
                                                                   {&Limits::max_sessions, 1, 100'000},
                                                                   {&Limits::max_steps, 1, 1'000'000},
                                                                   {&Limits::max_tokens, 1, 1'000'000'000'000},
                                                                   {&Limits::stream_idle_seconds, 1, 86'400}}};

Parsed<void> read_limit(const Yaml& entry, Limits& limits) {
  return entry.key_among(limit_names).and_then([&](std::string_view name) {
    const auto& field = limit_fields.at(std::ranges::find(limit_names, name) - limit_names.begin());
    return assign(limits.*field.member, entry.whole_number(field.least, field.most));
  });
}

/// People paste the address of the endpoint as often as that of the API.
Result<std::string> base_url_of(std::string_view url) {
  url = text::trim(url);
  while (url.ends_with('/')) url.remove_suffix(1);
  constexpr std::string_view endpoint = "/chat/completions";
  if (url.ends_with(endpoint)) url.remove_suffix(endpoint.size());
  return origin_of(std::string(url)).map([&](const auto&) { return std::string(url); });
}

bool is_variable_name(std::string_view name) {
  return std::ranges::all_of(name, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; });
}

Parsed<void> read_provider_field(const Yaml& entry, ProviderSettings& provider) {
  if (same_name(entry.key, "api_key"))
    return entry.problem("does not belong in a file. Name its variable in api_key_env.");
  const auto key =
      entry.key_among(names("api", "base_url", "api_key_env", "max_concurrent", "context_window", "models"));
  if (!key) return tl::unexpected(key.error());
  if (*key == "api") return assign(provider.api, entry.as<Api>());
  if (*key == "max_concurrent") return assign(provider.max_concurrent, entry.whole_number(1, 4096));
  if (*key == "context_window") return assign(provider.context_window, entry.whole_number(256, 1'000'000'000));
  if (*key == "models") return assign(provider.models, entry.texts());
  if (*key == "api_key_env") {
    // It is not quoted back: it may be the key itself.
    if (!is_variable_name(entry.scalar)) return entry.problem("must be the name of a variable, such as MY_KEY.");
    return assign(provider.api_key_env, entry.text());
  }
  const auto url = base_url_of(entry.scalar);
  if (!url) return entry.problem(url.error().message);
  provider.base_url = *url;
  return {};
}

Parsed<void> read_provider(const Yaml& entry, Settings& settings) {
  auto& provider = settings.providers.emplace_back();
  provider.name = entry.key;
  auto read = for_each_entry(entry, [&](const Yaml& field) { return read_provider_field(field, provider); });
  if (read && provider.base_url.empty()) return entry.problem("needs a base_url.");
  return read;
}

Parsed<void> read_setting(const Yaml& entry, const std::string& file, Settings& settings) {
  const auto key = entry.key_among(setting_names);
  if (!key) return tl::unexpected(key.error());
  if (*key == "model") return assign(settings.model, entry.text());
  if (*key == "mode") return assign(settings.mode, entry.as<protocol::Mode>());
  if (*key == "permission") return read_rules(entry, file, settings.user_rules);
  return for_each_entry(entry, [&](const Yaml& item) {
    if (*key == "providers") return read_provider(item, settings);
    if (*key == "aliases") return assign(settings.aliases[text::lower(item.key)], item.text());
    return read_limit(item, settings.limits);
  });
}

Result<void> read_file(const std::string& file, Settings& settings) {
  const auto content = files::read(file, max_file_bytes);
  if (!content && content.error().code != ErrorCode::not_found) {
    return failure(ErrorCode::bad_settings, "{}", content.error().message);
  }
  if (!content) {
    const auto misnamed = file.substr(0, file.rfind('.')) + ".yml";
    if (files::status(misnamed).kind == files::Kind::missing) return {};
    return failure(ErrorCode::bad_settings, "Rename {} to config.yaml, or its settings would be missed.", misnamed);
  }
  const auto read = Yaml::parse(*content).and_then([&](const Yaml& root) {
    return for_each_entry(root, [&](const Yaml& entry) { return read_setting(entry, file, settings); });
  });
  if (!read) return failure(ErrorCode::bad_settings, "{}:{}: {}", file, read.error().line, read.error().message);
  return {};
}

/// A cloned repository may tighten the user's settings, and never loosen or redirect them.
Result<void> narrow_by_project(const std::string& file, Settings& settings) {
  Settings project{.mode = settings.mode, .limits = settings.limits};
  if (auto read = read_file(file, project); !read) return read;

  std::vector<std::string_view> ignored;
  if (!project.model.empty()) ignored.emplace_back("model");
  if (!project.providers.empty()) ignored.emplace_back("providers");
  if (!project.aliases.empty()) ignored.emplace_back("aliases");
  if (project.mode > settings.mode) ignored.emplace_back("mode");
  settings.mode = std::min(settings.mode, project.mode);
  for (std::size_t index = 0; index < limit_fields.size(); ++index) {
    const auto member = limit_fields.at(index).member;
    if (project.limits.*member > settings.limits.*member) ignored.push_back(limit_names.at(index));
    settings.limits.*member = std::min(settings.limits.*member, project.limits.*member);
  }
  settings.project_rules.list = std::move(project.user_rules.list);
  const auto grants = [](const permission::Rule& rule) { return rule.access == permission::Access::allow; };
  if (std::ranges::any_of(settings.project_rules.list, grants)) ignored.emplace_back("each allow");

  if (!ignored.empty()) {
    settings.warnings.push_back(
        fmt::format("{} may only tighten your settings. Ignored: {}.", file, text::join(ignored)));
  }
  return {};
}

Result<void> add_environment_provider(const Environment& env, Settings& settings) {
  const auto model = text::trim(env["SUBAGENTD_MODEL"]);
  if (env["SUBAGENTD_BASE_URL"].empty()) return {};
  const auto url = base_url_of(env["SUBAGENTD_BASE_URL"]);
  if (!url) return failure(ErrorCode::bad_settings, "SUBAGENTD_BASE_URL {}", url.error().message);
  const auto* key = env["SUBAGENTD_API_KEY"].empty() ? "" : "SUBAGENTD_API_KEY";
  settings.providers.push_back({.name = "env", .base_url = *url, .api_key_env = key});
  if (settings.model.empty() && !model.empty()) {
    settings.model = fmt::format("env/{}", model);
    settings.model_from_environment = true;
  } else if (!model.empty()) {
    settings.warnings.push_back(
        fmt::format("{} names a model, so SUBAGENTD_MODEL is not the default. To use it, choose "
                    "the model env/{}.",
                    settings.user_file, model));
  }
  return {};
}

}  // namespace

Result<Settings> load_settings(const Environment& env, std::string_view workspace) {
  Settings settings{.user_file = files::join(locations::config_folder(env), "config.yaml")};
  const auto project_file = files::join(locations::project_folder(workspace), "config.yaml");
  const auto read = read_file(settings.user_file, settings)
                        .and_then([&] { return narrow_by_project(project_file, settings); })
                        .and_then([&] { return add_environment_provider(env, settings); });
  if (!read) return failure(read.error());
  return settings;
}

}  // namespace subagentd
