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
constexpr auto setting_names = names("model", "providers", "aliases", "mode", "permission", "limits", "websearch");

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

Parsed<void> read_web_search(const Yaml& map, WebSearch& search) {
  auto read = for_each_entry(map, [&](const Yaml& entry) {
    return entry.key_among(names("engine", "base_url", "api_key_env")).and_then([&](std::string_view key) {
      if (key == "engine") return assign(search.engine, entry.as<SearchEngine>());
      return assign(key == "base_url" ? search.base_url : search.api_key_env, entry.text());
    });
  });
  if (!read) return read;
  while (search.base_url.ends_with('/')) search.base_url.pop_back();
  const bool is_brave = search.engine == SearchEngine::brave;
  if (is_brave && search.api_key_env.empty()) search.api_key_env = "BRAVE_API_KEY";
  if (is_brave && search.base_url.empty()) return {};
  if (const auto origin = origin_of(search.base_url); !origin)
    return map.problem("has a base_url that " + origin.error().message);
  return {};
}

Parsed<void> read_setting(const Yaml& entry, const std::string& file, Settings& settings) {
  const auto key = entry.key_among(setting_names);
  if (!key) return tl::unexpected(key.error());
  if (*key == "mode") return assign(settings.mode, entry.as<protocol::Mode>());
  if (*key == "permission") return read_rules(entry, file, settings.user_rules);
  if (*key == "limits")
    return for_each_entry(entry, [&](const Yaml& item) { return read_limit(item, settings.limits); });
  if (*key == "websearch") return read_web_search(entry, settings.web_search.emplace());
  return read_model_setting(*key, entry, settings.models);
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
  if (!project.models.model.empty()) ignored.emplace_back("model");
  if (!project.models.providers.empty()) ignored.emplace_back("providers");
  if (!project.models.aliases.empty()) ignored.emplace_back("aliases");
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

}  // namespace

Result<Settings> load_settings(const Environment& env, std::string_view workspace) {
  Settings settings{.models = {.user_file = files::join(locations::config_folder(env), "config.yaml")}};
  const auto project_file = files::join(locations::project_folder(workspace), "config.yaml");
  const auto read = read_file(settings.models.user_file, settings)
                        .and_then([&] { return narrow_by_project(project_file, settings); })
                        .and_then([&] { return add_environment_providers(env, settings.models, settings.warnings); });
  if (!read) return failure(read.error());
  if (settings.web_search) settings.web_search->key = text::trim(env[settings.web_search->api_key_env]);
  return settings;
}

}  // namespace subagentd
