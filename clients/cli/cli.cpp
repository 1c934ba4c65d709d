// The one file that includes CLI11, which is slow to compile.

#include "cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/history_commands.hpp"
#include "cli/setup.hpp"
#include "cli/syntax.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/daemon_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

constexpr std::chrono::minutes on_demand_idle_exit{30};

void strip_shields(CLI::App& command) {
  for (auto* option : command.get_options())
    option->transform([](const std::string& value) { return value.substr(0, value.find('\0')); });
  for (auto* inner : command.get_subcommands(nullptr)) strip_shields(*inner);
}

/// CLI11 takes "[a, b]" for a list and splits it. A NUL after the bracket, which no argument can hold, prevents that.
/// The result is last first, as CLI11 wants it.
std::vector<std::string> shield_brackets(CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> shielded(arguments.rbegin(), arguments.rend() - 1);
  for (auto& argument : shielded) {
    if (argument.starts_with('[') && argument.ends_with(']')) argument += '\0';
  }
  strip_shields(app);
  return shielded;
}

OptionSyntax syntax_of(const CLI::Option& option) {
  OptionSyntax syntax{.name = option.get_single_name(),
                      .description = option.get_description(),
                      .is_positional = option.get_positional(),
                      .is_required = option.get_required(),
                      .repeats = option.get_expected_max() > 1};
  for (const auto& letter : option.get_snames()) syntax.flags.push_back('-' + letter);
  for (const auto& word : option.get_lnames()) syntax.flags.push_back("--" + word);
  if (option.get_items_expected_max() == 0) return syntax;
  // Such as "DIR" or "TEXT:{ask,edit}". CLI11 gives the choices in no other way.
  const auto type = option.get_type_name();
  syntax.value = type.substr(0, type.find(':'));
  if (const auto start = type.find('{'); start != std::string::npos)
    syntax.choices = CLI::detail::split(type.substr(start + 1, type.find('}') - start - 1), ',');
  return syntax;
}

/// Less what --help hides.
CommandSyntax syntax_of(const CLI::App& command) {
  const auto is_shown = [](const auto* each) { return !each->get_group().empty(); };
  CommandSyntax syntax{command.get_name(), command.get_description()};
  syntax.needs_command = command.get_require_subcommand_min() > 0;
  for (const auto* option : command.get_options(is_shown)) syntax.options.push_back(syntax_of(*option));
  for (const auto* inner : command.get_subcommands(is_shown)) syntax.commands.push_back(syntax_of(*inner));
  return syntax;
}

/// Names the word that the innermost command did not know, and what may have been meant.
std::string explain_misuse(const CLI::App& app, const CLI::ParseError& error) {
  const auto* command = &app;
  while (command->remaining().empty() && !command->get_subcommands().empty())
    command = command->get_subcommands().front();
  const auto syntax = syntax_of(*command);
  const auto unknown = command->remaining();
  const bool is_option = !unknown.empty() && unknown.front().starts_with('-');
  std::vector<std::string_view> known;
  if (is_option) {
    for (const auto& option : syntax.options) known.insert(known.end(), option.flags.begin(), option.flags.end());
  } else {
    for (const auto& inner : syntax.commands) known.emplace_back(inner.name);
  }
  if (known.empty() || (unknown.empty() && !syntax.needs_command)) return error.what();
  if (unknown.empty()) return fmt::format("{} needs a command: {}.", syntax.name, text::join(known));
  return fmt::format("There is no {} \"{}\". {}", is_option ? "option" : "command", unknown.front(),
                     text::suggest(unknown.front(), known));
}

/// Holds what the options are parsed into, and what to do once they are.
class CommandLine {
 public:
  explicit CommandLine(Host& host) : host_(host) {
    app_.set_version_flag("--version", fmt::format("subagentd {}", protocol::version));
    app_.require_subcommand(1);
    add_run();
    add_sessions();
    add_usage();
    add_changes();
    add_agents();
    add_permissions();
    add_setup();
    query(app_, "mcp", "List the MCP servers and their tools; exit 1 if one has failed",
          [this] { return list_mcp_servers(host_, common_); });
    add_relays();
    add_rpc();
    add_daemon_commands();
    add_hidden_commands();
  }

  ExitCode run(std::span<char*> arguments) {
    try {
      app_.parse(shield_brackets(app_, arguments));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return static_cast<ExitCode>(app_.exit(error));
      if (arguments.size() == 1) print_error(app_.help());
      complain(explain_misuse(app_, error));
      return ExitCode::bad_usage;
    }
    std::error_code ignored;
    if (!socket_.empty()) host_.use_socket(std::filesystem::absolute(socket_, ignored));
    const auto outcome = action_();
    if (!outcome) complain(outcome.error().message);
    return outcome.value_or(ExitCode::failure);
  }

 private:
  CLI::App& command(const char* name, const char* description, std::function<Outcome()> action) {
    return command(app_, name, description, std::move(action));
  }

  CLI::App& command(CLI::App& parent, const char* name, const char* description, std::function<Outcome()> action) {
    auto* added = parent.add_subcommand(name, description);
    added->add_option("--socket", socket_, "The daemon's socket, if not the usual one")->type_name("PATH");
    // A command's own callback comes after that of its subcommand.
    added->callback([this, action = std::move(action)] {
      if (!action_) action_ = action;
    });
    return *added;
  }

  template <class T>
  static void add_optional(CLI::App& to, const char* name, std::optional<T>& value, const char* description) {
    if constexpr (NamedEnum<T>) {
      constexpr auto choices = names_of(T{});
      to.add_option_function<std::string>(
            name, [&value](const std::string& given) { value = value_named<T>(given); }, description)
          ->check(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end())));
    } else {
      to.add_option_function<T>(name, [&value](const T& given) { value = given; }, description);
    }
  }

  /// For a command that asks the daemon something about the workspace.
  CLI::App& query(CLI::App& parent, const char* name, const char* description, std::function<Outcome()> action) {
    auto& added = command(parent, name, description, std::move(action));
    added.add_flag("--json", common_.json, "Print the daemon's reply as JSON");
    add_hosting(added);
    return added;
  }

  void add_workspace(CLI::App& to) {
    to.add_option("--workspace", common_.workspace, "The folder to work in; default: this one")->type_name("DIR");
  }

  void add_hosting(CLI::App& to) {
    add_workspace(to);
    to.add_flag("--standalone", common_.standalone, "Use no daemon, and leave nothing running");
  }

  void add_session_options(CLI::App& to) {
    add_optional(to, "--agent", run_.agent, "The root agent; default: main");
    add_optional(to, "--model", run_.model, "provider/id, an alias, or an id of the default provider");
    add_optional(to, "--session", run_.session, "Go on with this session");
    add_optional(to, "--mode", run_.mode, "What may be done without asking");
    add_optional(to, "--max-tokens", run_.budget.tokens, "A budget for each turn of a new session, subagents included");
    add_optional(to, "--max-usd", run_.budget.usd, "The same, in dollars");
    add_optional(to, "--max-seconds", run_.budget.seconds, "The same, in time");
    add_optional(to, "--max-steps", run_.budget.steps, "The same, in model requests");
  }

  void add_run() {
    auto& run = command("run", "Give an agent one prompt, and print its answer",
                        [this] { return run_prompt(host_, common_, run_); });
    run.add_option("prompt", run_.prompt, "The prompt. Without one, or in place of -, standard input is read");
    add_session_options(run);
    run.add_flag("--json", common_.json, "Print the Result as JSON");
    add_hosting(run);

    auto& chat = command("chat", "Talk with an agent, and watch its subagents work",
                         [this] { return open_chat(host_, common_, run_); });
    chat.add_option("prompt", run_.prompt, "The first prompt");
    add_session_options(chat);
    chat.add_flag("-c,--continue", run_.latest, "Go on with this workspace's latest session")->excludes("--session");
    add_hosting(chat);
  }

  void add_sessions() {
    auto& sessions = query(app_, "sessions", "List the sessions of this workspace",
                           [this] { return list_sessions(host_, common_, sessions_); });
    auto& sought = sessions_.query;
    add_optional(sessions, "session", sought.parent_id, "List this session's subagents instead");
    add_optional(sessions, "-s,--search", sought.search, "Only those with all these words and \"phrases\"");
    add_optional(sessions, "--agent", sought.agent, "Only those of this agent");
    add_optional(sessions, "--status", sought.status, "Only those whose latest turn has this status");
    sessions.add_flag("--subagents", sessions_.subagents, "Subagents too, each for itself");
    sessions.add_flag("--all", sessions_.all_workspaces, "Those of every workspace");
    add_optional(sessions, "--limit", sought.limit, "How many; default: 20");

    auto& show = query(sessions, "show", "Print one session's transcript",
                       [this] { return export_session(host_, common_, changes_, Subagents::left_out); });
    auto& whole = query(sessions, "export", "Print the transcripts of a session and its subagents, as Markdown or JSON",
                        [this] { return export_session(host_, common_, changes_, Subagents::included); });
    for (auto* each : {&show, &whole}) add_session(*each);

    auto& erase = command(sessions, "delete", "Erase sessions, with their subagents and what undo needs",
                          [this] { return delete_sessions(host_, common_, delete_); });
    erase.add_option("session", delete_.sessions)->required();
    erase.add_flag("--discard-unmerged", delete_.discard_unmerged, "Also work that is left in a worktree");
    add_hosting(erase);
    auto& prune = query(sessions, "prune", "Erase this workspace's sessions that have long been unused",
                        [this] { return prune_sessions(host_, common_, prune_); });
    prune.add_option("--days", prune_.days, "Unused for so many days")->required();
    prune.add_flag("--all", prune_.all_workspaces, "Those of every workspace");
    prune.add_flag("-y,--yes", prune_.yes, "Do not ask");
    // Else `sessions --search x prune` would delete what the search had left out too.
    for (const auto* filter : {"session", "--search", "--agent", "--status", "--limit"})
      prune.excludes(sessions.get_option(filter));
  }

  void add_usage() {
    auto& usage = query(app_, "usage", "Sum runs, time, tokens and cost by agent, model and day",
                        [this] { return show_usage(host_, common_, usage_); });
    auto& report = command("report", "Open a page about a session, or about usage; in a pipe, print it",
                           [this] { return show_report(host_, common_, usage_); });
    add_hosting(report);
    for (auto* each : {&usage, &report}) {
      add_optional(*each, "session", usage_.query.session_id, "Only this session and its subagents");
      add_optional(*each, "--days", usage_.query.days, "Today and the days before it; default: 30");
      each->add_flag("--here", usage_.here, "Only this workspace");
    }
  }

  void add_session(CLI::App& to) {
    add_optional(to, "session", changes_.session, "A root or a subagent; default: this workspace's latest");
  }

  void add_changes() {
    auto& diff = query(app_, "diff", "Show what a session and its subagents changed",
                       [this] { return show_diff(host_, common_, changes_); });
    auto& undo = query(app_, "undo", "Take those changes back, and keep everyone else's",
                       [this] { return undo_changes(host_, common_, changes_); });
    undo.add_option("--path", changes_.paths, "Only this file, with what commands changed in it");
    undo.add_flag("--redo", changes_.redo, "Take the latest undo back instead");
    auto& cancel = query(app_, "cancel", "Stop a session and its subagents",
                         [this] { return cancel_session(host_, common_, changes_); });
    for (auto* each : {&diff, &undo, &cancel}) add_session(*each);
  }

  void add_agents() {
    auto& agents = *app_.add_subcommand("agents", "List, inspect and make agents")->require_subcommand(1);
    query(agents, "list", "List the agents of this workspace", [this] { return list_agents(host_, common_); });
    query(agents, "show", "Show an agent's tools and model, and why",
          [this] { return show_agent(host_, common_, agent_); })
        .add_option("name", agent_.name)
        ->required();
    query(agents, "check", "List what is wrong in agent files; exit 1 on an error",
          [this] { return check_agents(host_, common_); });

    auto& create = query(agents, "new", "Make an agent; on a terminal, it asks for what is left out",
                         [this] { return create_agent(host_, common_, agent_); });
    create.add_option("name,--name", agent_.name);
    create.add_option("--description", agent_.description, "When to use it");
    create.add_option("--prompt", agent_.prompt, "Its instructions");
    create.add_option("--tools", agent_.tools, "Such as read,grep; default: all");
    create.add_option("--model", agent_.model, "Default: its caller's");
    add_optional(create, "--mode", agent_.mode, "Default: subagent");
    auto& copy = query(agents, "import", "Copy in an agent file of any dialect",
                       [this] { return import_agent(host_, common_, agent_); });
    copy.add_option("file", agent_.file)->required();
    for (auto* each : {&create, &copy})
      each->add_flag("--user", agent_.user, "For all your projects, not only this one");
  }

  void add_permissions() {
    auto& trust = query(app_, "trust", "Show what this workspace's own files ask for, and grant it",
                        [this] { return trust_workspace(host_, common_, trust_); });
    trust.add_flag("-y,--yes", trust_.yes, "Do not ask");
    trust.add_flag("--list", trust_.list, "Only show it");
    trust.add_flag("--revoke", trust_.revoke, "Take back all trust, and the approvals remembered here");

    auto& explain = query(app_, "explain", "Say what a tool call would get, and why",
                          [this] { return explain_call(host_, common_, explain_); });
    explain.add_option("tool", explain_.tool)->required();
    explain.add_option("input", explain_.input, "A command, path, URL or agent; or the call's arguments as JSON")
        ->required();
    add_optional(explain, "--agent", explain_.agent, "Default: main");
    add_optional(explain, "--mode", explain_.mode, "Default: that of the settings");
  }

  void add_setup() {
    auto& setup = command("setup", "Find a model, or set one up on this machine", [this] {
      return app_.get_subcommand("setup")->got_subcommand("jetbrains") ? set_up_jetbrains(host_, common_)
                                                                       : set_up_model(host_, common_, setup_);
    });
    setup.add_flag("--local", setup_.local, "Set up a local model, even if there is another");
    add_optional(setup, "--download", setup_.source, "Which one, as OWNER/REPOSITORY/FILE.gguf on Hugging Face");
    setup.add_flag("-y,--yes", setup_.yes, "Do not ask before downloading");
    add_hosting(setup);
    setup.add_subcommand("jetbrains", "Register subagentd with JetBrains AI Assistant instead")->fallthrough();

    auto& doctor = query(app_, "doctor", "Try the model, the programs and the sandbox; exit 1 if any fails",
                         [this] { return run_doctor(host_, common_, setup_); });
    add_optional(doctor, "--model", setup_.model, "Default: that of the settings");
  }

  void add_relays() {
    add_hosting(command("stdio", "Speak JSON-RPC on standard input and output",
                        [this] { return relay(host_, common_, Speaking::native); }));
    add_hosting(command("acp", "Speak the Agent Client Protocol there, for an editor",
                        [this] { return relay(host_, common_, Speaking::acp); }));
  }

  void add_rpc() {
    auto& rpc = command("rpc", "Call one method, and print its result",
                        [this] { return call_method(host_, common_, method_, params_); });
    rpc.add_option("method", method_, "Such as session/list; rpc.discover describes them all")->required();
    rpc.add_option("params", params_, "JSON, or - to read it from standard input");
    add_hosting(rpc);
  }

  void add_daemon_commands() {
    auto& serve = command("serve", "Run the daemon in the foreground; other commands start it by themselves", [this] {
      if (serve_.on_demand) serve_.idle_exit = on_demand_idle_exit;
      if (idle_seconds_ > 0) serve_.idle_exit = std::chrono::seconds(idle_seconds_);
      return host_.serve(serve_).map([] { return ExitCode::success; });
    });
    serve.add_option("--idle-exit", idle_seconds_, "Leave after so long with no client and no work")
        ->type_name("SECONDS");
    serve.add_flag("--on-demand", serve_.on_demand)->group("");

    auto& status = command("status", "Describe the daemon",
                           [this] { return watch_ ? watch_daemon(host_, common_) : show_status(host_, common_); });
    status.add_flag("--watch", watch_, "Show every running tree, queue and pending approval, live");
    status.add_flag("--json", common_.json, "Print the result of daemon/status, or each daemon/overview");
    command("stop", "Stop the daemon; running turns are stored as interrupted", [this] { return stop_daemon(host_); });
  }

  /// For the files in packaging/.
  void add_hidden_commands() {
    command("__manual", "", [this] { return print_manual(syntax_of(app_)); }).group("");
    command("__complete", "", [this] { return print_completions(host_, syntax_of(app_), words_); })
        .group("")
        ->add_option("words", words_);
  }

  Host& host_;
  CLI::App app_{"Runs coding subagents in parallel, behind a local daemon.", "subagentd"};
  std::function<Outcome()> action_;
  std::string socket_;
  CommonOptions common_;
  ChatOptions run_;
  SessionsOptions sessions_;
  DeleteOptions delete_;
  PruneOptions prune_;
  UsageOptions usage_;
  ChangeOptions changes_;
  AgentOptions agent_;
  TrustOptions trust_;
  ExplainOptions explain_;
  SetupOptions setup_;
  ServeOptions serve_;
  std::int64_t idle_seconds_ = 0;
  bool watch_ = false;
  std::vector<std::string> words_;
  std::string method_;
  std::string params_ = "{}";
};

}  // namespace

int run_command_line(std::span<char*> arguments, Host& host) {
  try {
    return static_cast<int>(CommandLine(host).run(arguments));
  } catch (const std::runtime_error& error) {  // Such as a library that is not installed.
    complain(error.what());
    return static_cast<int>(ExitCode::failure);
  }
}

}  // namespace subagentd::cli
