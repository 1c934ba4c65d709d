#include "config/mcp_definition.hpp"

#include "protocol/json/codec.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_name_bytes = 100;
constexpr std::int64_t longest_time_seconds = 86'400;

constexpr auto keys = names("command", "args", "env", "env_file", "cwd", "url", "http_url", "server_url", "headers",
                            "type", "disabled", "wait_seconds", "timeout_seconds", "idle_seconds");
constexpr auto types = names("stdio", "local", "http", "streamable-http", "remote", "sse");

/// Exactly as written: an argument may be empty, or end with a space.
Parsed<std::string> exact(const Yaml& value) {
  if (value.kind != Yaml::Kind::scalar) return value.problem("must be text, in quotes if need be.");
  return value.scalar;
}

Parsed<void> read_arguments(const Yaml& list, std::vector<std::string>& arguments) {
  if (list.kind == Yaml::Kind::null) return {};
  if (list.kind != Yaml::Kind::list) return list.problem("must be a list, with an item for each argument.");
  for (const auto& item : list.children) {
    if (auto read = assign(arguments.emplace_back(), exact(item)); !read) return read;
  }
  return {};
}

Parsed<void> read_values(const Yaml& map, McpDefinition::Values& values) {
  return for_each_entry(map, [&](const Yaml& entry) {
    return entry.kind == Yaml::Kind::null ? Parsed<void>() : assign(values[entry.key], exact(entry));
  });
}

Parsed<void> read_seconds(const Yaml& value, std::int64_t least, std::chrono::seconds& time) {
  return value.whole_number(least, longest_time_seconds).map([&](auto count) { time = std::chrono::seconds(count); });
}

Parsed<void> read_key(std::string_view key, const Yaml& value, McpDefinition& server,
                      std::vector<std::string>& arguments) {
  if (key == "command") return assign(server.command, value.texts());
  if (key == "args") return read_arguments(value, arguments);
  if (key == "env") return read_values(value, server.env);
  if (key == "env_file") return assign(server.env_file, value.text());
  if (key == "cwd") return assign(server.folder, value.text());
  if (key == "headers") return read_values(value, server.headers);
  if (key == "disabled") return assign(server.disabled, value.boolean());
  if (key == "wait_seconds") return read_seconds(value, 1, server.times.wait);
  if (key == "timeout_seconds") return read_seconds(value, 1, server.times.call);
  if (key == "idle_seconds") return read_seconds(value, 0, server.times.idle);
  // Whether there is a command or a URL says as much.
  if (key == "type") return value.value_among(types).map([](std::size_t) {});
  return assign(server.url, value.text());
}

}  // namespace

std::string McpDefinition::grant() const {
  auto text = command.empty()
                  ? fmt::format("connect to the MCP server {}: {}", encode(name).text, encode(url).text)
                  : fmt::format("run the MCP server {}, with no sandbox: {}", encode(name).text, encode(command).text);
  const auto add = [&](std::string_view label, const auto& value) {
    if (!value.empty()) text += fmt::format(", {} {}", label, encode(value).text);
  };
  add("in", folder);
  add("with the variables", env);
  add("with the variables of", env_file);
  add("with the headers", headers);
  return text;
}

void McpDefinition::submit_to(Trust& trust) {
  author = Author::project;
  // One that cannot be read must not take the place of the user's own either.
  waits_for_trust = !disabled && (fault || !trust.counts(origin, grant()));
}

Parsed<McpDefinition> read_mcp_definition(const Yaml& entry, const std::string& origin, UnknownKeys unknown) {
  if (entry.key.empty() || entry.key.size() > max_name_bytes)
    return entry.problem(fmt::format("needs a name of 1 to {} bytes.", max_name_bytes));
  McpDefinition server{entry.key, origin};
  std::vector<std::string> arguments;
  const auto read = for_each_entry(entry, [&](const Yaml& value) -> Parsed<void> {
    const auto key = value.key_among(keys);
    if (key) return read_key(*key, value, server, arguments);
    if (unknown == UnknownKeys::refuse) return tl::unexpected(key.error());
    server.ignored_keys.push_back(value.key);
    return {};
  });
  if (!read) return tl::unexpected(read.error());
  if (server.command.empty() == server.url.empty()) return entry.problem("needs either a `command` or a `url`.");
  if (server.url.empty()) server.command.insert(server.command.end(), arguments.begin(), arguments.end());
  return server;
}

Parsed<std::vector<McpDefinition>> read_mcp_setting(const Yaml& map, const std::string& file) {
  if (map.children.size() > max_mcp_servers_in_file)
    return map.problem(fmt::format("has more than {} servers.", max_mcp_servers_in_file));
  std::vector<McpDefinition> servers;
  const auto read = for_each_entry(map, [&](const Yaml& entry) {
    return assign(servers.emplace_back(), read_mcp_definition(entry, file, UnknownKeys::refuse));
  });
  return read.map([&] { return std::move(servers); });
}

}  // namespace subagentd
