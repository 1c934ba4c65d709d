#include "tools/shell_command.hpp"

#include <charconv>

#include "base/sync.hpp"
#include "platform/run.hpp"
#include "platform/sandbox.hpp"
#include "tools/bash.hpp"
#include "tools/sandbox/confine.hpp"

namespace subagentd::tools {
namespace {

constexpr std::chrono::seconds parse_time_limit{10};

/// With these, bash would run something other than the line that was judged.
constexpr auto shell_settings = names("BASH_ENV", "ENV", "CDPATH", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT");

/// A clone can hold a bare repository whose settings make `cd there && git log` run a program.
void refuse_stray_repositories(protocol::Variables& variables) {
  auto& count = variables["GIT_CONFIG_COUNT"];
  unsigned next = 0;
  std::from_chars(count.data(), count.data() + count.size(), next);
  variables[fmt::format("GIT_CONFIG_KEY_{}", next)] = "safe.bareRepository";
  variables[fmt::format("GIT_CONFIG_VALUE_{}", next)] = "explicit";
  count = std::to_string(next + 1);
}

Environment variables_for(const Context& context) {
  auto variables = context.env.variables();
  std::erase_if(variables, [](const auto& each) {
    return each.first.starts_with("BASH_FUNC_") || is_among(shell_settings, each.first);
  });
  // Not for every line, since test suites and package managers work in bare repositories.
  if (context.runs_git) refuse_stray_repositories(variables);
  return Environment(std::move(variables));
}

}  // namespace

Task<Result<void>> check_sandbox() {
  static Gate one_at_a_time(1);
  static std::optional<Result<void>> known;
  if (known) co_return *known;
  const auto permit = co_await one_at_a_time.enter(std::stop_token());
  if (known) co_return *known;
  const auto probed = co_await sandbox::probe();
  // A lack of descriptors or processes may pass.
  if (probed || probed.error().code != ErrorCode::io_failed) known = probed;
  co_return probed;
}

Result<std::string> read_syntax(std::string_view line, const std::string& workspace, const Environment& env) {
  const Command shfmt{{"shfmt", "-ln", "bash", "--to-json"}, workspace, with_system_path_first(env)};
  auto parsed = run_program(shfmt, line, parse_time_limit);
  if (!parsed) return failure(parsed.error());
  if (parsed->code != 0) return failure(ErrorCode::invalid_params, "{}", parsed->errors);
  return std::move(parsed->output);
}

Task<Result<keeper::Order>> shell_command(std::string line, const Context& context) {
  // The first look at a large workspace takes a while, so it has threads that the file tools do not wait for.
  static loop::Workers workers(2);
  auto env = variables_for(context);
  // Debian's bash reads ~/.bashrc if it believes that sshd started it.
  Command command{{"bash", "--norc", "-c", "--", std::move(line)}, context.workspace.root(), std::move(env)};
  if (!context.sandbox) co_return keeper::Order{std::move(command)};
  const auto available = co_await check_sandbox();
  if (!available) co_return failure(available.error());
  const auto prepare = [&] { return confine(std::move(command), *context.sandbox, context.may_read); };
  auto order = co_await workers.run(prepare);
  if (order) co_return order;
  co_return failure(order.error().code, "The sandbox could not be set up. {} To run without it, use escape: \"whole\".",
                    order.error().message);
}

}  // namespace subagentd::tools
