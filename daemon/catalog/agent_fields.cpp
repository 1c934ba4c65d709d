#include "catalog/agent_fields.hpp"

#include <algorithm>
#include <charconv>

#include "catalog/tool_fields.hpp"
#include "config/mcp_definition.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog::agent_fields {
namespace {

using protocol::Mode;

constexpr std::int64_t largest_budget = 1'000'000'000'000;

Parsed<double> dollars(const Yaml& value) {
  const auto digits = text::trim(value.scalar);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc() && end == digits.end() && number > 0 && number < largest_budget) return number;
  return value.problem("must be a number of dollars above 0, such as 0.5.");
}

Parsed<protocol::Handoff> handoff(const Yaml& map, Notes& notes) {
  protocol::Handoff read;
  const auto outcome = for_each_entry(map, [&](const Yaml& entry) -> Parsed<void> {
    const auto key = entry.key_among(names("label", "agent", "prompt", "send", "model"));
    if (!key) notes.add(protocol::Severity::info, key.error());
    if (!key || (entry.children.empty() && entry.scalar.empty())) return {};
    if (*key == "send") return assign(read.send, entry.boolean());
    if (*key == "model") return assign(read.model, entry.text());
    if (*key == "prompt") return assign(read.prompt, entry.text());
    return assign(*key == "label" ? read.label : read.agent, entry.text());
  });
  if (!outcome) return tl::unexpected(outcome.error());
  if (read.agent.empty()) return map.problem("handoff needs an `agent`.");
  if (read.label.empty()) read.label = read.agent;
  return read;
}

}  // namespace

Parsed<std::vector<std::string>> models(const Yaml& value) {
  if (value.kind == Yaml::Kind::null) return {};
  return value.texts().map([](std::vector<std::string> all) {
    std::erase_if(all, [](const std::string& model) { return same_name(model, "inherit"); });
    return all;
  });
}

Parsed<std::optional<std::vector<std::string>>> subagents(const Yaml& value) {
  return names_in(value).map([](std::vector<std::string> all) {
    return std::ranges::count(all, "*") > 0 ? std::nullopt : std::optional(std::move(all));
  });
}

Parsed<std::optional<Mode>> ceiling(const Yaml& value, Notes& notes) {
  const auto is = [&](std::string_view word) { return same_name(value.scalar, word); };
  if (is("plan")) return Mode::read_only;
  if (is("default") || is("manual")) return Mode::ask;
  if (is("acceptEdits")) return Mode::edit;
  if (is("dontAsk")) {
    notes.warn(value.line, "\"dontAsk\" is read as \"ask\": what needs approval is asked, not refused.");
    return Mode::ask;
  }
  if (is("bypassPermissions")) {
    notes.warn(value.line, "\"bypassPermissions\" has no effect: an agent's file cannot widen your mode.");
    return std::nullopt;
  }
  return value.as<Mode>();
}

Parsed<void> budget(const Yaml& map, protocol::Budget& budget) {
  return for_each_entry(map, [&](const Yaml& entry) {
    return entry.key_among(names("tokens", "usd", "seconds", "steps")).and_then([&](std::string_view key) {
      if (key == "usd") return assign(budget.usd, dollars(entry));
      if (key == "tokens") return assign(budget.tokens, entry.whole_number(1, largest_budget));
      return assign(key == "steps" ? budget.steps : budget.seconds, entry.whole_number(1, longest_count));
    });
  });
}

Parsed<std::vector<protocol::Handoff>> handoffs(const Yaml& list, Notes& notes) {
  if (list.kind == Yaml::Kind::scalar) return list.problem("must be a list of maps with label, agent and prompt.");
  std::vector<protocol::Handoff> all;
  for (const auto& item : list.kind == Yaml::Kind::map ? std::span(&list, 1) : std::span(list.children)) {
    if (auto read = handoff(item, notes)) {
      all.push_back(std::move(*read));
    } else {
      notes.add(protocol::Severity::warning, read.error());
    }
  }
  return all;
}

Parsed<std::vector<std::string>> paths(const Yaml& value, const Source& source) {
  return names_in(value).map([&](std::vector<std::string> all) {
    for (auto& path : all) {
      if (path == "~" || path.starts_with("~/")) path.replace(0, 1, source.home);
      if (!path.starts_with('/')) path = files::join(source.base_folder, path.substr(path.starts_with("./") ? 2 : 0));
      while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    }
    return all;
  });
}

Parsed<void> mcp_servers(const Yaml& value, const Source& source, Agent& agent) {
  Yaml defined{.kind = Yaml::Kind::map};
  std::vector<std::string> named;
  for (const auto& item : value.kind == Yaml::Kind::list ? std::span(value.children) : std::span(&value, 1)) {
    std::ranges::move(split_at_commas(item.scalar), std::back_inserter(named));
    for (const auto& server : item.children) {
      if (server.kind != Yaml::Kind::map || server.key.empty()) return server.problem("needs a `command` or a `url`.");
      const auto unknown = source.dialect == Dialect::ours ? UnknownKeys::refuse : UnknownKeys::note;
      if (const auto read = read_mcp_definition(server, source.path, unknown); !read)
        return tl::unexpected(read.error());
      defined.children.push_back(server);
    }
  }
  if (defined.children.size() > max_mcp_servers_in_file)
    return value.problem(fmt::format("has more than {} servers.", max_mcp_servers_in_file));
  if (!defined.children.empty()) agent.mcp_servers = json_text(defined);
  if (source.dialect != Dialect::ours || value.kind == Yaml::Kind::map || value.kind == Yaml::Kind::null) return {};

  // In our dialect, a list names all the servers that the agent may use.
  for (const auto& server : defined.children) named.push_back(server.key);
  const auto origin = fmt::format("{}:{}", source.path, value.line);
  permission::Rules only{{{"mcp__*", permission::Access::deny, origin}}};
  for (const auto& name : named) {
    only.list.push_back(
        {name == "*" ? "mcp__*" : fmt::format("mcp__{}__*", name), permission::Access::available, origin});
  }
  narrow(agent.tools, only);
  return {};
}

}  // namespace subagentd::catalog::agent_fields
