#include "tools/bash.hpp"

#include "platform/sandbox.hpp"
#include "tools/define.hpp"
#include "tools/jobs.hpp"
#include "tools/limited_process.hpp"
#include "tools/long_output.hpp"
#include "tools/sandbox/advice.hpp"
#include "tools/sandbox/confine.hpp"

namespace subagentd::tools {
namespace {

using permission::Escape;
using protocol::ToolStatus;

constexpr std::int64_t default_seconds = 120;
constexpr std::int64_t most_seconds = 3600;
constexpr std::size_t max_command_bytes = 100 << 10;  // Linux takes 128 KiB for one argument.
constexpr std::size_t max_live_bytes = 1 << 20;
constexpr std::size_t commands_at_once = 128;

/// Shows output as it comes, but never half of a character.
class LiveOutput {
 public:
  explicit LiveOutput(Host& host) : host_(host) {}

  void append(std::string_view bytes) {
    if (shown_bytes_ >= max_live_bytes) return;
    held_ += bytes;
    const auto last = text::head(held_, held_.size() - 1).size();
    const auto whole = text::character_length(std::string_view(held_).substr(last)) > 0 ? held_.size() : last;
    if (whole > 0) host_.show_output(std::string_view(held_).substr(0, whole));
    held_.erase(0, whole);
    shown_bytes_ += whole;
  }

 private:
  Host& host_;
  std::string held_;
  std::size_t shown_bytes_ = 0;
};

void add_line(std::string& output, std::string_view line) {
  if (!line.empty() && !output.empty() && !output.ends_with('\n')) output += '\n';
  output += line;
}

Outcome noted(ToolStatus status, std::string output, std::string_view note) {
  add_line(output, fmt::format("[{}]", note));
  return {.status = status, .output = std::move(output)};
}

Outcome exited(std::string output, const Process::Exit& exit) {
  const auto note =
      exit.code ? fmt::format("Exit code {}.", *exit.code) : fmt::format("Killed by signal {}.", exit.signal);
  return noted(exit.code == 0 ? ToolStatus::completed : ToolStatus::failed, std::move(output), note);
}

Outcome advised(Outcome outcome, const std::optional<permission::Confinement>& sandbox) {
  if (sandbox) add_line(outcome.output, sandbox_advice(outcome.output, outcome.status == ToolStatus::failed, *sandbox));
  return outcome;
}

/// The first look at a large workspace takes a while, so it has threads that the file tools do not wait for.
Task<Result<keeper::Order>> order_for(std::string line, const Context& context) {
  static loop::Workers workers(2);
  Command command{{"bash", "-c", "--", std::move(line)}, context.workspace.root(), context.env};
  if (!context.sandbox) co_return keeper::Order{std::move(command)};
  const auto available = co_await check_sandbox(context.env);
  if (!available) co_return failure(available.error());
  const auto prepare = [&] { return confine(std::move(command), *context.sandbox, context.may_read); };
  auto order = co_await workers.run(prepare);
  if (order) co_return order;
  co_return failure(order.error().code, "The sandbox could not be set up. {} To run without it, use escape: \"whole\".",
                    order.error().message);
}

struct Bash final : Call {
  std::string command;
  std::optional<std::int64_t> timeout_seconds;
  std::optional<Escape> wanted_escape;

  static void fields(auto& self, auto&& field) {
    field("command", self.command);
    field("timeout_seconds", self.timeout_seconds, "Default 120, at most 3600.");
    field("escape", self.wanted_escape, "Asks the user for the network, or to leave the sandbox (whole).");
  }

  std::optional<std::string> command_line() const override { return command; }
  Escape escape() const override { return wanted_escape.value_or(Escape::none); }
  std::string title(const Place& /*place*/) const override {
    return "Run " + text::summary(command, longest_title_part);
  }

  Result<void> check() const {
    if (text::trim(command).empty()) return failure(ErrorCode::invalid_params, "\"command\" is empty.");
    if (command.size() > max_command_bytes) {
      return failure(ErrorCode::too_large, "The command is over {} KiB. Write it to a script, and run that.",
                     max_command_bytes >> 10);
    }
    if (seconds() < 1 || seconds() > most_seconds) {
      return failure(ErrorCode::invalid_params, "\"timeout_seconds\" must be from 1 to {}.", most_seconds);
    }
    return {};
  }

  Task<Result<Outcome>> run(const Context& context) override {
    static Gate gate(commands_at_once);
    auto order = co_await order_for(command, context);
    if (!order) co_return failure(order.error());
    const LimitedProcess::Options options{.command = std::move(order->command),
                                          .time_limit = std::chrono::seconds(seconds()),
                                          .preparation = std::move(order->preparation)};
    LimitedProcess process(context.stop);
    const auto started = co_await process.start(gate, options);
    if (!started) co_return failure(started.error());

    LongOutput output(context.spill_file);
    LiveOutput live(context.host);
    for (;;) {
      const auto bytes = co_await process.read();
      if (bytes.empty()) break;
      live.append(bytes);
      co_await output.append(bytes);
    }
    const auto exit = co_await process.finish();
    co_return advised(outcome_of(output.text(), exit, process.timed_out(), context.stop.stop_requested()),
                      context.sandbox);
  }

 private:
  std::int64_t seconds() const { return timeout_seconds.value_or(default_seconds); }

  Outcome outcome_of(std::string output, const Process::Exit& exit, bool timed_out, bool cancelled) const {
    if (exit.code == 0) return completed(output.empty() ? "[Exit code 0, no output.]" : std::move(output));
    if (exit.code || (!cancelled && !timed_out)) return exited(std::move(output), exit);
    if (cancelled) return noted(ToolStatus::cancelled, std::move(output), "Cancelled while it ran.");
    return noted(ToolStatus::failed, std::move(output),
                 fmt::format("Timed out after {} s. If it needs longer, raise timeout_seconds.", seconds()));
  }
};

}  // namespace

Task<Result<void>> check_sandbox(Environment /*env*/) {  // NOLINT(performance-unnecessary-value-param)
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

Tool bash_tool() {
  return define<Bash>("bash", protocol::ToolKind::execute,
                      "Runs a command in a new shell in the workspace, with no input. What it leaves running ends with "
                      "it. Its sandbox has no network, an empty /tmp and a read-only .git: to commit, run `git add "
                      "... && git commit ...` with escape whole. Prefer the other tools for files.");
}

}  // namespace subagentd::tools
