#include <algorithm>
#include <filesystem>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/workspace_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t widest_name = 32;

std::string padded(std::string_view text, std::size_t columns) {
  const auto cell = fit(text, columns);
  return cell + std::string(columns - width_of(cell), ' ');
}

std::string table_of(const std::vector<AgentInfo>& agents) {
  std::size_t name_columns = 4;
  for (const auto& agent : agents) name_columns = std::max(name_columns, width_of(fit(agent.name, widest_name)));
  const auto room = std::max<std::size_t>(screen_size().columns, name_columns + 64) - name_columns - 34;
  const auto row = [&](std::string_view name, std::string_view scope, std::string_view dialect, std::string_view mode,
                       std::string_view description) {
    return fmt::format("{}  {:<8}  {:<9}  {:<8}  {}\n", padded(name, name_columns), scope, dialect, mode,
                       fit(description, room));
  };
  auto table = row("NAME", "SCOPE", "DIALECT", "MODE", "DESCRIPTION");
  for (const auto& agent : agents)
    table += row(agent.name, name_of(agent.scope), agent.dialect, name_of(agent.mode), agent.description);
  return table;
}

std::string text_of(const GetAgent::Reply& reply) {
  const auto& agent = reply.agent;
  auto text = fmt::format(
      "{}\n{}\n\nfile   {}\nmode   {}\nmodel  {} ({})\n\n", one_line(agent.name), one_line(agent.description),
      agent.path ? fmt::format("{} ({}, {})", one_line(*agent.path), name_of(agent.scope), agent.dialect) : "built in",
      name_of(agent.mode), one_line(reply.model.value_or("none")), one_line(reply.model_reason));
  for (const auto& tool : reply.tools)
    text += fmt::format("{:<10} {:<5}  {}\n", tool.subject, name_of(tool.decision), one_line(tool.reason));
  return fmt::format("{}\n{}\n", text, reply.prompt);
}

std::optional<std::vector<std::string>> tools_in(std::string_view list) {
  std::vector<std::string> tools;
  const auto spaced = text::replace_all(list, ",", " ");
  for (std::string_view rest = spaced; !rest.empty();) {
    if (const auto tool = text::take_until(rest, ' '); !tool.empty()) tools.emplace_back(tool);
  }
  return tools.empty() ? std::nullopt : std::optional(tools);
}

/// Asks for what the flags have left out. False if there is no terminal, or its input ends.
bool fill_in(AgentOptions& form, bool ask_optional) {
  const auto required = [](std::string& value, std::string_view question) {
    while (value.empty()) {
      const auto answer = ask_line(question);
      if (!answer) return false;
      value = *answer;
    }
    return true;
  };
  if (!required(form.name, "Name (lower-case letters, digits and hyphens) > ")) return false;
  if (!required(form.description, "When should it be used? > ")) return false;
  if (!required(form.prompt, "Its instructions (you can add more in the file) > ")) return false;
  if (!ask_optional) return true;
  if (form.tools.empty()) form.tools = ask_line("Tools (such as read, grep, glob; empty for all) > ").value_or("");
  if (form.model.empty()) form.model = ask_line("Model (empty for its caller's) > ").value_or("");
  if (!form.user)
    form.user =
        text::lower(ask_line("For all your projects, and not only this one? y/n > ").value_or("")).starts_with('y');
  return true;
}

AgentScope scope_of(const AgentOptions& options) { return options.user ? AgentScope::user : AgentScope::project; }

Outcome print_path(const AgentFile& file) {
  for (const auto& each : file.diagnostics) complain(each.message);
  return succeed_with(file.path + '\n');
}

}  // namespace

Outcome list_agents(Host& host, const CommonOptions& common) {
  return call_once(host, common, ListAgents{"."}).and_then([&](const ListAgents::Reply& reply) {
    auto printed = succeed_with(common.json ? encode(reply).text + '\n' : table_of(reply.agents));
    const auto errors = std::ranges::count(reply.diagnostics, Severity::error, &Diagnostic::severity);
    if (errors > 0 && !common.json)
      complain(fmt::format("Agent files with errors: {}. `subagentd agents check` lists them.", errors));
    return printed;
  });
}

Outcome show_agent(Host& host, const CommonOptions& common, const AgentOptions& options) {
  return call_once(host, common, GetAgent{{{"."}, options.name}}).and_then([&](const GetAgent::Reply& reply) {
    return succeed_with(common.json ? encode(reply).text + '\n' : text_of(reply));
  });
}

Outcome check_agents(Host& host, const CommonOptions& common) {
  return call_once(host, common, ListAgents{"."}).and_then([&](const ListAgents::Reply& reply) -> Outcome {
    std::string text;
    for (const auto& each : reply.diagnostics)
      text += fmt::format("{}:{}: {}: {}\n", one_line(each.path), each.line, name_of(each.severity),
                          one_line(each.message));
    const auto errors = std::ranges::count(reply.diagnostics, Severity::error, &Diagnostic::severity);
    const auto printed =
        succeed_with(common.json ? encode(reply.diagnostics).text + '\n'
                                 : fmt::format("{}{} agents, {} errors\n", text, reply.agents.size(), errors));
    return printed && errors > 0 ? ExitCode::failure : printed;
  });
}

Outcome create_agent(Host& host, const CommonOptions& common, AgentOptions options) {
  const bool guided = options.name.empty() || options.description.empty() || options.prompt.empty();
  if (!fill_in(options, guided)) {
    complain("A new agent needs a name, --description and --prompt.");
    return ExitCode::bad_usage;
  }
  const auto connection = Connection::open(host, common);
  if (!connection) return failure(connection.error());
  for (;;) {
    CreateAgent request{{{"."}, options.name}, options.description, options.prompt,
                        scope_of(options),     options.mode,        tools_in(options.tools)};
    if (!options.model.empty()) request.model = options.model;
    const auto created = (*connection)->call(request);
    if (created || !guided) return created.and_then(print_path);
    // What was typed is kept, and only what can be at fault is asked again.
    complain(created.error().message);
    for (const auto& [label, value] : {std::pair("Name", &options.name), std::pair("Tools", &options.tools)}) {
      const auto answer = ask_line(fmt::format("{} [{}] > ", label, *value));
      if (!answer) return ExitCode::failure;
      if (!answer->empty()) *value = *answer;
    }
  }
}

Outcome import_agent(Host& host, const CommonOptions& common, const AgentOptions& options) {
  std::error_code ignored;
  return call_once(host, common,
                   ImportAgent{{"."}, std::filesystem::absolute(options.file, ignored), scope_of(options)})
      .and_then(print_path);
}

}  // namespace subagentd::cli
