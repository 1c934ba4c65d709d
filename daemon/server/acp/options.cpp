#include "server/acp/options.hpp"

#include <algorithm>

#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

struct Choice {
  std::string_view value;
  std::string_view name;
  std::optional<std::string_view> description;
};

constexpr std::array mode_choices{
    Choice{name_of(Mode::read_only), "Read only", "Changes nothing."},
    Choice{name_of(Mode::ask), "Ask", "Asks before changes and commands."},
    Choice{name_of(Mode::edit), "Edit", "Changes files in the workspace freely, and asks before commands."},
    Choice{name_of(Mode::automatic), "Auto", "Does without asking all that can be done safely."},
};

std::string_view mode_of(const Session& session) { return name_of(session.info.mode.value_or(Mode::ask)); }

void write_choices(JsonWriter& out, std::string_view list, std::string_view value_key,
                   std::span<const Choice> choices) {
  out.array(list, [&] {
    for (const auto& choice : choices) {
      out.object([&] {
        out.member(value_key, choice.value);
        out.member("name", choice.name);
        out.member("description", choice.description);
      });
    }
  });
}

void write_select(JsonWriter& out, Choice option, std::string_view current, std::vector<Choice> choices) {
  if (std::ranges::find(choices, current, &Choice::value) == choices.end()) choices.push_back({current, current});
  out.object([&] {
    out.member("id", option.value);
    out.member("name", option.name);
    if (option.value != "agent") out.member("category", option.value);
    out.member("type", "select");
    out.member("currentValue", current);
    write_choices(out, "options", "value", choices);
  });
}

bool can_be_root(const AgentInfo& agent) { return agent.user_invocable && agent.mode != AgentMode::subagent; }

/// A command's name ends at the first space.
std::string command_name(const AgentInfo& agent) { return text::replace_all(agent.name, " ", "-"); }

void write_command(JsonWriter& out, std::string_view name, std::string_view description, std::string_view hint) {
  out.object([&] {
    out.member("name", name);
    out.member("description", text::summary(description, 300));
    if (!hint.empty()) out.object("input", [&] { out.member("hint", hint); });
  });
}

}  // namespace

void Options::write_modes(JsonWriter& out, const Session& session) {
  out.object("modes", [&] {
    out.member("currentModeId", mode_of(session));
    write_choices(out, "availableModes", "id", mode_choices);
  });
}

void Options::write_config(JsonWriter& out, const Session& session) const {
  std::vector<Choice> model_choices;
  for (const auto& name : models.models) model_choices.push_back({name, name});
  std::vector<Choice> agent_choices;
  for (const auto& agent : agents) {
    if (can_be_root(agent)) agent_choices.push_back({agent.name, agent.name, agent.description});
  }
  out.array("configOptions", [&] {
    write_select(out, {"mode", "Mode"}, mode_of(session), {mode_choices.begin(), mode_choices.end()});
    if (const auto& model = session.info.model ? session.info.model : models.default_model) {
      write_select(out, {"model", "Model"}, *model, model_choices);
    }
    if (agent_choices.size() > 1) write_select(out, {"agent", "Agent"}, session.info.agent, agent_choices);
  });
}

void Options::write_commands(JsonWriter& out) const {
  out.array("availableCommands", [&] {
    for (const auto& prompt : prompts) write_command(out, prompt.name, prompt.description, prompt.argument_hint);
    for (const auto& agent : agents) {
      if (is_command(agent)) write_command(out, command_name(agent), agent.description, "what it should do");
    }
  });
}

bool Options::is_command(const AgentInfo& agent) const {
  return agent.user_invocable && agent.mode != AgentMode::primary &&
         std::ranges::find(prompts, command_name(agent), &PromptInfo::name) == prompts.end();
}

bool Options::offers_model(const Session& session, std::string_view name) const {
  return session.info.model == name || std::ranges::find(models.models, name) != models.models.end();
}

bool Options::offers_agent(const Session& session, std::string_view name) const {
  const auto is_it = [&](const AgentInfo& agent) { return can_be_root(agent) && agent.name == name; };
  return session.info.agent == name || std::ranges::any_of(agents, is_it);
}

std::string Options::expand_command(std::string text) const {
  if (!text.starts_with('/')) return text;
  const auto name = text.substr(1, text.find_first_of(" \t\r\n") - 1);
  for (const auto& agent : agents) {
    if (is_command(agent) && command_name(agent) == name) return '@' + agent.name + text.substr(name.size() + 1);
  }
  return text;
}

}  // namespace subagentd::acp
