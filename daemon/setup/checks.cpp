#include "setup/checks.hpp"

#include <algorithm>

#include "engine/mcp_servers.hpp"
#include "engine/scope.hpp"
#include "model/silent_listener.hpp"
#include "platform/run.hpp"
#include "platform/sandbox.hpp"
#include "protocol/text.hpp"
#include "tools/bash.hpp"
#include "tools/ripgrep.hpp"

namespace subagentd::setup {
namespace {

using namespace protocol;

constexpr std::chrono::seconds time_limit{20};

struct Program {
  std::string_view name;
  std::string_view command;
  std::string_view needed_for;
  std::string_view least_version;
};

Result<std::string> output_of(const Command& command, std::string_view input = "") {
  return run_program(command, input, time_limit).and_then([&](const Finished& finished) -> Result<std::string> {
    if (finished.code == 0) return finished.output;
    return failure(ErrorCode::io_failed, "{} failed: {}", command.arguments[0], text::summary(finished.errors, 200));
  });
}

Check check_of(const Program& program, const Result<std::string>& trial, const Command& place) {
  auto command = place;
  command.arguments = {std::string(program.command), "--version"};
  const auto version = trial.and_then([&](const std::string&) { return output_of(command); });
  if (version) {
    return {std::string(program.name), true,
            fmt::format("{}, at {}", text::summary(text::trim(*version), 40), find_program(command).value_or(""))};
  }
  return {std::string(program.name), false, fmt::format("{} {}", version.error().message, program.needed_for),
          fmt::format("Install {} {} or later, as with `sudo apt install {}`.", program.name, program.least_version,
                      program.name)};
}

/// Blocks.
std::vector<Check> try_programs(const std::string& workspace, const Environment& env) {
  const Command place{{}, workspace, with_system_path_first(env)};
  auto git = place;
  git.arguments = {"git", "check-ref-format", "refs/heads/main"};
  return {check_of({"ripgrep", "rg", "Without it, agents cannot search.", "13"},
                   output_of(tools::ripgrep({"needle", "-"}, workspace, Workspace(workspace), env), "needle\n"), place),
          check_of({"shfmt", "shfmt", "Without it, no command can be judged.", "3.6"},
                   tools::read_syntax("true", workspace, env), place),
          check_of({"git", "git", "Without it, there are no worktrees, and no diff of what commands changed.", "2.38"},
                   output_of(git), place)};
}

Check check_of(const McpServerInfo& server) {
  const auto name = "mcp " + server.name;
  if (server.state == McpState::failed)
    return {name, false, server.error.value_or(""), "It is defined in " + server.origin};
  return {name, true, fmt::format("{}, with {} tools.", name_of(server.state), server.tools.size())};
}

bool is_wanted_call(const ToolCall& call) {
  const auto arguments = JsonDocument::parse(call.arguments);
  return call.tool == "read" && arguments && !arguments->root()["path"].string().empty();
}

Check check_agent_files(std::span<const Diagnostic> diagnostics) {
  const auto error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  if (error == diagnostics.end()) return {"agents", true, "Their files load."};
  return {"agents", false, fmt::format("{}:{}: {}", error->path, error->line, error->message),
          "`subagentd agents check` lists all such faults."};
}

Task<Check> check_sandbox(SandboxSettings settings) {
  if (!settings.enabled) co_return Check{"sandbox", true, "The settings turn it off."};
  const auto probed = co_await sandbox::probe();
  co_return Check{"sandbox", probed.has_value(), probed ? "bubblewrap ran a command." : probed.error().message};
}

/// Asks the model to call a tool. It is never failed over from, which would hide its fault.
Task<Check> check_model(Services& services, Scope& scope, std::string model, std::stop_token stop) {
  co_await services.directory.settle_default(scope.settings.models, scope.env);
  const ModelWish wish{model};
  const auto choice = co_await services.directory.choose(wish, scope.settings.models, scope.env);
  if (!choice) co_return Check{"model", false, choice.error().message};
  if (!choice->notices.empty()) co_return Check{"model", false, choice->notices.front()};

  const std::array offered{&tools::find("read")->spec};
  const std::array history{Message{.text = "Read the file notes.txt."}};
  const ModelRequest request{.models = std::span(choice->models).first(1),
                             .env = scope.env,
                             .system = "You are a coding agent. Use your tools.",
                             .tools = offered,
                             .history = history,
                             .idle_limit = std::chrono::seconds(scope.settings.limits.stream_idle_seconds),
                             .is_root = true};
  SilentListener listener;
  const auto began = loop::Clock::now();
  const auto reply = co_await services.models.complete(request, listener, stop);
  if (!reply) co_return Check{"model", false, reply.error().message};
  const auto name = choice->models[0].name();
  const std::chrono::duration<double> took = loop::Clock::now() - began;
  if (std::ranges::any_of(reply->calls, is_wanted_call))
    co_return Check{"model", true, fmt::format("{} called a tool, in {:.1f} s.", name, took.count())};
  co_return Check{
      "model", false,
      fmt::format("{} did not call the tool that it was asked to. It said: {}", name, text::summary(reply->text, 120)),
      "Choose a model that is trained to call tools. Start llama.cpp with --jinja, and vLLM with "
      "--enable-auto-tool-choice and --tool-call-parser."};
}

}  // namespace

Task<RunChecks::Reply> run_checks(Services& services, RunChecks request, Environment env, std::stop_token stop) {
  const auto scope = co_await Scope::load(services.store, env, request.workspace);
  RunChecks::Reply reply;
  reply.checks.push_back({"settings", scope.has_value(), scope ? "They load." : scope.error().message});
  if (scope) reply.checks.push_back(check_agent_files((*scope)->catalog->diagnostics()));
  const auto trials = [&] { return try_programs(scope ? (*scope)->workspace.root() : request.workspace, env); };
  auto programs = co_await loop::offload(trials);
  std::ranges::move(programs, std::back_inserter(reply.checks));
  if (!scope) co_return reply;
  reply.checks.push_back(co_await check_sandbox((*scope)->settings.sandbox));
  const auto mcp = co_await list_servers(services, **scope);
  for (const auto& server : mcp.servers) reply.checks.push_back(check_of(server));
  reply.checks.push_back(co_await check_model(services, **scope, request.model.value_or(""), stop));
  co_return reply;
}

}  // namespace subagentd::setup
