#include "config/settings.hpp"

#include <algorithm>

#include "config/mcp_files.hpp"
#include "config/rules_yaml.hpp"
#include "platform/files.hpp"
#include "platform/http.hpp"
#include "platform/locations.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr auto setting_names =
    names("model", "providers", "aliases", "mode", "permission", "limits", "websearch", "sandbox", "mcp", "history");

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

Parsed<void> read_sandbox(const Yaml& map, SandboxSettings& sandbox) {
  return for_each_entry(map, [&](const Yaml& entry) {
    return entry.key_among(names("enabled", "network", "leave")).and_then([&](std::string_view key) {
      if (key == "enabled") {
        return assign(sandbox.enabled,
                      entry.value_among(names("false", "true")).map([](std::size_t index) { return index == 1; }));
      }
      const auto as_access = [](std::size_t index) { return static_cast<permission::Access>(index); };
      return assign(key == "network" ? sandbox.network : sandbox.leave,
                    entry.value_among(names("deny", "ask", "allow")).map(as_access));
    });
  });
}

Parsed<void> read_history(const Yaml& map, HistorySettings& history) {
  return for_each_entry(map, [&](const Yaml& entry) {
    return entry.key_among(names("max_mib", "keep_days")).and_then([&](std::string_view key) {
      return key == "max_mib" ? assign(history.max_mib, entry.whole_number(1, 500'000))
                              : assign(history.keep_days, entry.whole_number(1, 36'500));
    });
  });
}

Parsed<void> read_setting(const Yaml& entry, const std::string& file, Settings& settings) {
  const auto key = entry.key_among(setting_names);
  if (!key) return tl::unexpected(key.error());
  if (*key == "mode") return assign(settings.mode, entry.as<protocol::Mode>());
  if (*key == "permission") return read_rules(entry, file, settings.user_rules);
  if (*key == "limits")
    return for_each_entry(entry, [&](const Yaml& item) { return read_limit(item, settings.limits); });
  if (*key == "websearch") return read_web_search(entry, settings.web_search.emplace());
  if (*key == "sandbox") return read_sandbox(entry, settings.sandbox);
  if (*key == "mcp") return assign(settings.mcp_servers, read_mcp_setting(entry, file));
  if (*key == "history") return read_history(entry, settings.history);
  return read_model_setting(*key, entry, settings.models);
}

/// Calls `read(entry)` for each setting of a file, which need not exist.
Result<void> read_file(const std::string& file, const auto& read) {
  const auto content = files::read(file, max_file_bytes);
  if (!content && content.error().code != ErrorCode::not_found) {
    return failure(ErrorCode::bad_settings, "{}", content.error().message);
  }
  if (!content) {
    const auto misnamed = file.substr(0, file.rfind('.')) + ".yml";
    if (files::status(misnamed).kind == files::Kind::missing) return {};
    return failure(ErrorCode::bad_settings, "Rename {} to config.yaml, or its settings would be missed.", misnamed);
  }
  const auto outcome = Yaml::parse(*content).and_then([&](const Yaml& root) { return for_each_entry(root, read); });
  if (outcome) return {};
  return failure(ErrorCode::bad_settings, "{}:{}: {}", file, outcome.error().line, outcome.error().message);
}

std::string on_one_line(const Yaml& value) {
  std::string text = value.key.empty() ? "" : value.key + ": ";
  if (value.children.empty()) return text + encode(value.scalar).text;
  for (const auto& child : value.children)
    text.append(&child == value.children.data() ? "{" : ", ").append(on_one_line(child));
  return text + '}';
}

/// Takes from `wanted` what is stricter, and says whether anything there is looser.
bool tighten(Settings& settings, const Settings& wanted) {
  bool loosens = false;
  const auto take = [&](auto& value, auto other) {
    loosens = loosens || other > value;
    value = std::min(value, other);
  };
  take(settings.mode, wanted.mode);
  take(settings.sandbox.network, wanted.sandbox.network);
  take(settings.sandbox.leave, wanted.sandbox.leave);
  for (const auto& field : limit_fields) take(settings.limits.*field.member, wanted.limits.*field.member);
  loosens = loosens || (settings.sandbox.enabled && !wanted.sandbox.enabled);
  settings.sandbox.enabled = settings.sandbox.enabled || wanted.sandbox.enabled;
  return loosens;
}

/// A cloned repository's restrictions always count. Whatever else it sets waits for trust.
Parsed<void> read_project_setting(const Yaml& entry, const std::string& file, Settings& settings, Trust& trust) {
  if (same_name(entry.key, "permission")) return read_rules(entry, file, settings.project_rules);
  if (same_name(entry.key, "mcp")) {
    auto read = read_setting(entry, file, settings);
    for (auto& server : settings.mcp_servers) server.submit_to(trust);
    return read;
  }
  if (same_name(entry.key, "history")) return entry.problem("is for your own settings, not a project's.");
  auto wanted = settings;
  if (auto read = read_setting(entry, file, wanted); !read) return read;
  const bool only_bounds = entry.key_among(names("mode", "limits", "sandbox")).has_value();
  const bool needs_trust = tighten(settings, wanted) || !only_bounds;
  if (needs_trust && trust.counts(file, on_one_line(entry))) settings = std::move(wanted);
  return {};
}

std::string user_file_of(const Environment& env) { return files::join(locations::config_folder(env), "config.yaml"); }

}  // namespace

Result<HistorySettings> load_history_settings(const Environment& env) {
  HistorySettings history;
  const auto read = [&](const Yaml& entry) {
    return same_name(entry.key, "history") ? read_history(entry, history) : Parsed<void>();
  };
  return read_file(user_file_of(env), read).map([&] { return history; });
}

Result<Settings> load_settings(const Environment& env, std::string_view workspace, Trust& trust) {
  const auto user_file = user_file_of(env);
  Settings settings{.models = {.user_file = user_file}};
  auto read = read_file(user_file, [&](const Yaml& entry) { return read_setting(entry, user_file, settings); });

  trust.guard(settings.user_rules);
  auto users_servers = std::exchange(settings.mcp_servers, {});
  const auto project_file = files::join(locations::project_folder(workspace), "config.yaml");
  if (read && trust.may_follow(project_file)) {
    read = read_file(project_file,
                     [&](const Yaml& entry) { return read_project_setting(entry, project_file, settings, trust); });
    settings.project_rules_trusted = trust.counts(project_file, settings.project_rules);
  }
  if (read) read = add_environment_providers(env, settings.models, settings.warnings);
  if (!read) return failure(read.error());
  std::ranges::move(load_mcp_files(workspace, trust, settings.warnings), std::back_inserter(settings.mcp_servers));
  std::ranges::move(users_servers, std::back_inserter(settings.mcp_servers));
  if (settings.web_search) settings.web_search->key = text::trim(env[settings.web_search->api_key_env]);
  return settings;
}

}  // namespace subagentd
