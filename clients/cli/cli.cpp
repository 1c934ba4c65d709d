// The one file that includes CLI11, which is slow to compile.

#include "cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/daemon_methods.hpp"

namespace subagentd::cli {
namespace {

constexpr std::chrono::minutes on_demand_idle_exit{30};

/// Holds what the options are parsed into, and what to do once they are.
class CommandLine {
 public:
  explicit CommandLine(Host& host) : host_(host) {
    app_.set_version_flag("--version", fmt::format("subagentd {}", protocol::version));
    app_.require_subcommand(1);
    add_run();
    add_sessions();
    add_relays();
    add_rpc();
    add_daemon_commands();
  }

  ExitCode run(std::span<char*> arguments) {
    try {
      app_.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return static_cast<ExitCode>(app_.exit(error));
      const auto unknown = app_.remaining();
      if (arguments.size() == 1) print_error(app_.help());
      complain(unknown.empty() ? error.what()
                               : fmt::format("There is no command or option \"{}\". See --help.", unknown.front()));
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
    auto* added = app_.add_subcommand(name, description);
    added->add_option("--socket", socket_, "The daemon's socket, if not the usual one")->type_name("PATH");
    added->callback([this, action = std::move(action)] { action_ = action; });
    return *added;
  }

  static void add_text(CLI::App& to, const char* name, std::optional<std::string>& value, const char* description) {
    to.add_option_function<std::string>(name, [&value](const std::string& given) { value = given; }, description);
  }

  void add_workspace(CLI::App& to) {
    to.add_option("--workspace", common_.workspace, "The folder to work in; default: this one")->type_name("DIR");
  }

  void add_hosting(CLI::App& to) {
    add_workspace(to);
    to.add_flag("--standalone", common_.standalone, "Use no daemon, and leave nothing running");
  }

  void add_run() {
    auto& run = command("run", "Give an agent one prompt, and print its answer",
                        [this] { return run_prompt(host_, common_, run_); });
    run.add_option("prompt", run_.prompt, "The prompt. Without one, or in place of -, standard input is read");
    add_text(run, "--agent", run_.agent, "The root agent; default: main");
    add_text(run, "--model", run_.model, "provider/id, an alias, or an id of the default provider");
    add_text(run, "--session", run_.session, "Go on with this session");
    constexpr auto modes = names_of(protocol::Mode{});
    const auto set_mode = [this](const std::string& name) { run_.mode = value_named<protocol::Mode>(name); };
    run.add_option_function<std::string>("--mode", set_mode, "What may be done without asking")
        ->check(CLI::IsMember(std::vector<std::string>(modes.begin(), modes.end())));
    run.add_flag("--json", common_.json, "Print the Result as JSON");
    add_hosting(run);
  }

  void add_sessions() {
    auto& sessions = command("sessions", "List the sessions of this workspace",
                             [this] { return list_sessions(host_, common_, sessions_); });
    sessions.add_flag("--all", sessions_.all_workspaces, "Those of every workspace");
    sessions.add_option("--limit", sessions_.limit, "How many; default: 20");
    sessions.add_flag("--json", common_.json, "Print the result of session/list");
    add_hosting(sessions);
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

    command("status", "Describe the daemon", [this] {
      return show_status(host_, common_);
    }).add_flag("--json", common_.json, "Print the result of daemon/status");
    command("stop", "Stop the daemon; running turns are stored as interrupted", [this] { return stop_daemon(host_); });
  }

  Host& host_;
  CLI::App app_{"Runs coding subagents in parallel, behind a local daemon.", "subagentd"};
  std::function<Outcome()> action_;
  std::string socket_;
  CommonOptions common_;
  RunOptions run_;
  SessionsOptions sessions_;
  ServeOptions serve_;
  std::int64_t idle_seconds_ = 0;
  std::string method_;
  std::string params_ = "{}";
};

}  // namespace

int run_command_line(std::span<char*> arguments, Host& host) {
  return static_cast<int>(CommandLine(host).run(arguments));
}

}  // namespace subagentd::cli
