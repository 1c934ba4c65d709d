#include "catalog/agent_writer.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using permission::Access;
using permission::Rule;

/// Bare if no YAML reader could take it for anything but this text. A JSON string is a YAML string too.
std::string scalar(std::string_view value) {
  constexpr auto keywords = names("null", "true", "false", "yes", "no", "on", "off", "y", "n");
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '-' || byte == '_'; };
  const bool is_word = !value.empty() && std::isalpha(static_cast<unsigned char>(value[0])) != 0 &&
                       std::ranges::all_of(value, is_plain) && std::ranges::count(keywords, text::lower(value)) == 0;
  if (is_word) return std::string(value);
  JsonWriter out;
  out.string(value);
  return out.take();
}

std::string list(const std::vector<std::string>& values) {
  std::string items;
  for (const auto& value : values) items.append(items.empty() ? "" : ", ").append(scalar(value));
  return fmt::format("[{}]", items);
}

std::string rule_item(const Rule& rule) {
  const auto decision = rule.access == Access::available ? "true" : name_of(rule.access);
  if (rule.pattern.empty()) return fmt::format("{}: {}", scalar(rule.tool), decision);
  return fmt::format("{}: {{{}: {}}}", scalar(rule.tool), scalar(rule.pattern), decision);
}

/// A list keeps the order of the rules, and may name a tool twice, which a map may not.
std::string tools_value(std::span<const Rule> rules) {
  const auto& first = rules.front();
  const bool begins_closed = first.tool == "*" && first.covers_whole_tool() && first.access == Access::deny;
  if (begins_closed) rules = rules.subspan(1);
  const auto only_names_it = [](const Rule& rule) { return rule.access == Access::available && rule.pattern.empty(); };
  if (begins_closed && std::ranges::all_of(rules, only_names_it)) {
    std::vector<std::string> tools;
    for (const auto& rule : rules) {
      if (std::ranges::count(tools, rule.tool) == 0) tools.push_back(rule.tool);
    }
    return ' ' + list(tools);
  }
  std::string items = begins_closed ? "" : "\n  - \"*\"";
  for (const auto& rule : rules)
    items.append("\n  - ").append(only_names_it(rule) ? scalar(rule.tool) : rule_item(rule));
  return items;
}

}  // namespace

std::string write_agent_file(const Agent& agent, std::string_view base_folder) {
  std::string out = "---\n";
  const auto field = [&](std::string_view key, std::string_view value) { out += fmt::format("{}: {}\n", key, value); };
  const auto json = [](const auto& value) {
    JsonWriter writer;
    writer.value(value);
    return writer.take();
  };
  field("name", scalar(agent.name));
  if (!agent.description.empty()) field("description", scalar(agent.description));
  field("mode", name_of(agent.mode));
  if (agent.strict) field("invocation", "strict");
  if (!agent.user_invocable) field("user_invocable", "false");
  if (!agent.model_invocable) field("disable_model_invocation", "true");
  if (agent.agents) field("agents", list(*agent.agents));
  if (!agent.models.empty()) field("model", agent.models.size() == 1 ? scalar(agent.models[0]) : list(agent.models));
  if (agent.effort) field("effort", scalar(*agent.effort));
  if (!agent.tools.list.empty()) out += fmt::format("tools:{}\n", tools_value(agent.tools.list));
  if (agent.permission_mode) field("permission_mode", name_of(*agent.permission_mode));
  if (const auto budget = json(agent.budget); budget != "{}") field("budget", budget);
  if (agent.isolation) field("isolation", name_of(*agent.isolation));
  if (agent.background) field("background", "true");
  auto knowledge = agent.knowledge;
  for (auto& path : knowledge) {
    if (base_folder != "/" && files::is_within(path, base_folder))
      path = fmt::format(".{}", path.substr(base_folder.size()));
  }
  if (!knowledge.empty()) field("knowledge", list(knowledge));
  if (!agent.skills.empty()) field("skills", list(agent.skills));
  if (agent.mcp_servers) field("mcp", *agent.mcp_servers);
  if (!agent.handoffs.empty()) out += "handoffs:\n";
  for (const auto& handoff : agent.handoffs) out += fmt::format("  - {}\n", json(handoff));
  return fmt::format("{}---\n{}\n", out, agent.prompt);
}

}  // namespace subagentd::catalog
