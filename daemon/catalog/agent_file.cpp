#include "catalog/agent_file.hpp"

#include "config/rules_yaml.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

/// What `tools` does not name is denied.
Parsed<void> read_tools(const Yaml& tools, std::string_view origin, permission::Rules& rules) {
  const auto where = fmt::format("{}:{}", origin, tools.line);
  rules.list.push_back({"*", permission::Access::deny, where});
  if (tools.kind != Yaml::Kind::list) return read_rules(tools, origin, rules);
  for (const auto& item : tools.children) {
    const auto index = item.value_among(permission::built_in_tools);
    if (!index) return tl::unexpected(index.error());
    rules.list.push_back({std::string(permission::built_in_tools.at(*index)), permission::Access::available, where});
  }
  return {};
}

Parsed<void> read_field(const Yaml& entry, std::string_view origin, Agent& agent) {
  const auto key = entry.key_among(names("name", "description", "mode", "tools", "permission_mode"));
  if (!key) return tl::unexpected(key.error());
  if (*key == "name") return assign(agent.name, entry.text());
  if (*key == "description") return assign(agent.description, entry.text());
  if (*key == "mode") return assign(agent.mode, entry.as<protocol::AgentMode>());
  if (*key == "tools") return read_tools(entry, origin, agent.tools);
  return assign(agent.permission_mode, entry.as<protocol::Mode>());
}

}  // namespace

Parsed<Agent> read_agent_file(std::string_view text, std::string_view origin) {
  constexpr std::string_view closing_fence = "\n---";
  const auto opening = text::trim(text::take_until(text, '\n'));
  const auto end = text.find(closing_fence);
  if (opening != "---" || end == std::string_view::npos) {
    return tl::unexpected(Problem{1, "An agent file begins with its fields between two --- lines."});
  }
  Agent agent{.prompt = std::string(text::trim(text.substr(end + closing_fence.size()))), .dialect = "subagentd"};
  const auto read = Yaml::parse(text.substr(0, end), 2).and_then([&](const Yaml& fields) {
    return for_each_entry(fields, [&](const Yaml& entry) { return read_field(entry, origin, agent); });
  });
  if (!read) return tl::unexpected(read.error());
  return agent;
}

}  // namespace subagentd
