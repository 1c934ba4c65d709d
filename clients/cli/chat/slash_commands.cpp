// The chat's own commands, such as /diff.

#include <algorithm>
#include <charconv>

#include "cli/changes.hpp"
#include "cli/chat/chat.hpp"
#include "cli/wording.hpp"
#include "protocol/messages/history_methods.hpp"
#include "protocol/messages/workspace_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

using namespace protocol;
using Node = AgentTree::Node;
using Argument = const std::string&;

constexpr std::int64_t listed_sessions = 200;

constexpr std::pair<std::string_view, std::string_view> key_help[] = {
    {"@ / #", "name an agent, a prompt file or a file; Tab completes"},
    {"Enter", "send; while a turn runs, steer it"},
    {"Alt-Enter", "start a new line, as does \\ before Enter"},
    {"↑ ↓ Ctrl-R", "go through the history; search it"},
    {"Ctrl-T", "the same as /tree"},
    {"Ctrl-C", "stop the turn"},
    {"Ctrl-D", "the same as /quit"},
};

std::optional<std::size_t> number_in(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// A subagent by its number or its id; by default the session itself.
Result<const Node*> node_named(const Chat& chat, Argument name) {
  const auto& tree = chat.conversation.tree;
  if (chat.conversation.own() == nullptr) return failure(ErrorCode::not_found, "Nothing has been asked yet.");
  const auto number = number_in(name);
  const auto* node = name.empty() ? chat.conversation.own() : number ? tree.numbered(*number) : tree.find(name);
  if (node != nullptr) return node;
  return failure(ErrorCode::not_found, "There is no subagent \"{}\". /tree shows their numbers.", name);
}

Menu::Action runner(Chat& chat, const std::string& prefix = "") {
  return [&chat, prefix](const std::string& rest) { chat.report(*run_command(chat, prefix + rest)); };
}

/// The choice is given to `command` as its argument.
Result<void> pick(Chat& chat, const std::string& command, std::vector<Choice> choices,
                  const std::optional<std::string>& current = std::nullopt) {
  if (choices.empty()) return failure(ErrorCode::not_found, "There is nothing to choose from.");
  for (auto& choice : choices) choice.is_current = choice.value == current;
  chat.menu = make_picker(command, std::move(choices), runner(chat, command + ' '));
  return {};
}

Result<void> choose_agent(Chat& chat, Argument name) {
  if (!name.empty()) return chat.choose({.agent = name});
  return chat.link.call(ListAgents{chat.conversation.workspace}).and_then([&](ListAgents::Reply list) {
    std::ranges::stable_partition(list.agents, [](const auto& agent) { return agent.mode != AgentMode::subagent; });
    std::vector<Choice> agents;
    for (const auto& agent : list.agents) {
      if (agent.user_invocable) agents.push_back({agent.name, agent.description, agent.name});
    }
    return pick(chat, "/agent", std::move(agents), chat.chosen().agent);
  });
}

Result<void> choose_model(Chat& chat, Argument name) {
  if (!name.empty()) return chat.choose({.model = name});
  return chat.link.call(ListModels{chat.conversation.workspace}).and_then([&](const ListModels::Reply& list) {
    std::vector<Choice> models;
    for (const auto& model : list.models)
      models.push_back({model, model == list.default_model ? "default" : "", model});
    return pick(chat, "/model", std::move(models), chat.chosen().model);
  });
}

Result<void> choose_mode(Chat& chat, Argument name) {
  constexpr auto modes = names_of(Mode());
  constexpr decltype(modes) meanings{"changes nothing", "asks before edits and commands",
                                     "edits freely, and asks before commands",
                                     "edits freely, and runs commands in the sandbox"};
  if (const auto mode = value_named<Mode>(name)) return chat.choose({.mode = mode});
  if (!name.empty())
    return failure(ErrorCode::invalid_params, "There is no mode \"{}\". {}", name, text::suggest(name, modes));
  std::vector<Choice> choices;
  for (std::size_t index = 0; index < modes.size(); ++index)
    choices.push_back({std::string(modes[index]), std::string(meanings[index]), std::string(modes[index])});
  return pick(chat, "/mode", std::move(choices), std::string(name_of(chat.chosen().mode.value_or(Mode::ask))));
}

Result<void> browse_tree(Chat& chat, Argument name) {
  return node_named(chat, name).map([&](const Node* node) { chat.menu = make_tree_browser(*node, runner(chat)); });
}

Result<void> open_subagent(Chat& chat, Argument name) {
  if (name.empty()) return browse_tree(chat, name);
  return node_named(chat, name).map([&](const Node* node) { chat.transcript.add(details_of(*node)); });
}

Result<void> stop_subagent(Chat& chat, Argument name) {
  return node_named(chat, name).map([&](const Node* node) { chat.stop(*node); });
}

Result<void> show_changes(Chat& chat, Argument name) {
  const auto node = node_named(chat, name);
  if (!node) return failure(node.error());
  std::string diff;
  const auto gather = [&](const DiffSession::Reply& page) {
    for (const auto& file : page.files) diff += file.diff;
    return Result<void>();
  };
  auto gathered = chat.link.connect().and_then(
      [&](Connection* connection) { return for_each_diff_page(*connection, {{(*node)->id}}, gather); });
  if (!gathered) return gathered;
  chat.transcript.say(fmt::format("{} {}", diff.empty() ? "Nothing is changed by" : "Changed by", (*node)->name()));
  chat.transcript.append(quoted(diff, Quote::diff));
  return {};
}

template <bool Redo>
Result<void> undo(Chat& chat, Argument name) {
  return node_named(chat, name)
      .and_then([&](const Node* node) { return chat.link.call(UndoSession{{node->id}, std::nullopt, Redo}); })
      .map([&](const UndoSession::Reply& reply) {
        const auto files = undo_text(reply, Redo);
        if (!reply.conflicts.empty()) return chat.transcript.warn(files);
        chat.transcript.say(files.empty() ? fmt::format("There is nothing to {}.", Redo ? "redo" : "undo") : files);
      });
}

Result<void> hand_off(Chat& chat, Argument label) {
  const auto* own = chat.conversation.own();
  const bool has_ended = own != nullptr && !own->turns.empty() && !own->is_running();
  const auto offers = has_ended ? own->turns.back().result->handoffs : std::nullopt;
  if (!offers || offers->empty()) return failure(ErrorCode::not_found, "The last turn offers no next step.");
  const auto chosen = offers->size() == 1 ? offers->begin() : std::ranges::find(*offers, label, &Handoff::label);
  if (chosen == offers->end()) {
    std::vector<Choice> choices;
    for (const auto& offer : *offers) choices.push_back({offer.label, offer.agent, offer.label});
    return pick(chat, "/next", std::move(choices));
  }
  return chat.choose({.agent = chosen->agent, .model = chosen->model}).and_then([&]() -> Result<void> {
    if (chosen->send) return chat.send(chosen->prompt);
    chat.editor->set_text(chosen->prompt);
    return {};
  });
}

void leave_session(Chat& chat) {
  const auto& conversation = chat.conversation;
  if (conversation.is_running()) chat.transcript.say(fmt::format("The turn goes on, in {}.", conversation.id));
}

Result<void> start_session(Chat& chat, Argument /*none*/) {
  leave_session(chat);
  chat.detach();
  chat.transcript.say("The next prompt starts a new session.");
  return {};
}

Result<void> switch_session(Chat& chat, Argument id) {
  if (!id.empty()) {
    leave_session(chat);
    chat.transcript.say(fmt::format("Session {}", id));
    return chat.attach(id);
  }
  const auto page = chat.link.call(ListSessions{.workspace = ".", .limit = listed_sessions});
  if (!page) return failure(page.error());
  std::vector<Choice> sessions;
  for (const auto& session : page->sessions) {
    const auto facts = fmt::format("{}, {} ago", name_of(session.status), age_text(session.updated_ms));
    if (session.status != SessionStatus::idle) sessions.push_back({session.title, facts, session.session_id});
  }
  return pick(chat, "/sessions", std::move(sessions), chat.conversation.id);
}

Result<void> quit(Chat& chat, Argument /*none*/) {
  chat.is_over = true;
  return {};
}

Result<void> show_help(Chat& chat, Argument /*none*/);

struct Command {
  std::string_view name;
  std::string_view argument;
  std::string_view summary;
  Result<void> (*run)(Chat&, Argument);
};

constexpr Command commands[] = {
    {"/help", "", "list the commands and keys", show_help},
    {"/agent", "[NAME]", "choose the agent", choose_agent},
    {"/mode", "[NAME]", "choose what may be done without asking", choose_mode},
    {"/model", "[NAME]", "choose the model", choose_model},
    {"/tree", "", "browse the subagents", browse_tree},
    {"/open", "N", "show subagent N's prompt, tools and result", open_subagent},
    {"/stop", "[N]", "stop the turn, or subagent N alone", stop_subagent},
    {"/diff", "[N]", "show what the session, or subagent N, changed", show_changes},
    {"/undo", "[N]", "take those changes back", undo<false>},
    {"/redo", "[N]", "take the latest undo back", undo<true>},
    {"/next", "", "take a next step that the agent offers", hand_off},
    {"/new", "", "start another session", start_session},
    {"/sessions", "[ID]", "go on with another session", switch_session},
    {"/quit", "", "leave; a running turn goes on", quit},
};

Result<void> show_help(Chat& chat, Argument /*none*/) {
  const auto line = [](std::string_view what, std::string_view does) {
    return fmt::format("  {}{}{}\n", paint(Colour::cyan, what), std::string(16 - width_of(what), ' '), does);
  };
  std::string help;
  for (const auto& command : commands)
    help += line(fmt::format("{} {}", command.name, command.argument), command.summary);
  help += '\n';
  for (const auto& [key, does] : key_help) help += line(key, does);
  chat.transcript.add(help);
  return {};
}

}  // namespace

std::optional<Result<void>> run_command(Chat& chat, std::string_view line) {
  auto name = text::take_until(line, ' ');
  // As other tools call them.
  name = name == "/exit" ? "/quit" : name == "/clear" ? "/new" : name;
  const auto* command = std::ranges::find(commands, name, &Command::name);
  if (command == std::end(commands)) return std::nullopt;
  chat.speak();
  return command->run(chat, std::string(text::trim(line)));
}

Result<void> check_prompt_name(Chat& chat, std::string_view line) {
  const auto name = line.substr(0, line.find_first_of(" \n"));
  if (!name.starts_with('/') || name.find_first_of("/.", 1) != std::string_view::npos) return {};
  return chat.link.call(ListPrompts{{chat.conversation.workspace}})
      .and_then([&](const ListPrompts::Reply& list) -> Result<void> {
        std::vector<std::string_view> known;
        for (const auto& command : commands) known.push_back(command.name.substr(1));
        for (const auto& prompt : list.prompts) {
          if (text::same_ignoring_case(prompt.name, name.substr(1))) return {};
          known.emplace_back(prompt.name);
        }
        return failure(ErrorCode::not_found, "There is no {}. {} To send it as text, begin with a space.", name,
                       text::suggest(name.substr(1), known));
      });
}

std::vector<Choice> commands_starting(std::string_view typed) {
  std::vector<Choice> found;
  for (const auto& [name, argument, summary, run] : commands) {
    if (!typed.empty() && name.starts_with(typed))
      found.push_back({fmt::format("{} {}", name, argument), std::string(summary), std::string(name)});
  }
  return found;
}

}  // namespace subagentd::cli::chat
