#include "tools/define.hpp"
#include "tools/jobs.hpp"
#include "tools/limited_process.hpp"
#include "tools/long_output.hpp"
#include "tools/sandbox/advice.hpp"
#include "tools/shell_command.hpp"

namespace subagentd::tools {
namespace {

using permission::Escape;
using protocol::ToolStatus;

constexpr std::int64_t default_seconds = 120;
constexpr std::int64_t most_seconds = 3600;
constexpr std::int64_t seconds_to_wait_for_output = 10;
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

Outcome outcome_of(Jobs::News news) {
  auto output = std::move(news.output);
  if (news.dropped_bytes > 0) output.insert(0, fmt::format("[{} earlier bytes were dropped.]\n", news.dropped_bytes));
  if (news.exit && !news.stopped) return advised(exited(std::move(output), *news.exit), news.sandbox);
  return advised(noted(ToolStatus::completed, std::move(output), news.exit ? "Stopped." : "Still running."),
                 news.sandbox);
}

struct Bash final : Call {
  std::optional<std::string> command;
  std::optional<std::int64_t> timeout_seconds;
  std::optional<Escape> wanted_escape;
  std::optional<bool> background;
  std::optional<std::string> job;
  std::optional<bool> stop;

  static void fields(auto& self, auto&& field) {
    field("command", self.command);
    field("timeout_seconds", self.timeout_seconds, "Default 120, at most 3600.");
    field("escape", self.wanted_escape, "Asks the user for the network, or to leave the sandbox (whole).");
    field("background", self.background, "Keep it running, as a job.");
    field("job", self.job, "Instead of command: a job to read or stop.");
    field("stop", self.stop);
  }

  std::optional<std::string> command_line() const override { return is_about_job() ? std::nullopt : command; }
  Escape escape() const override { return is_about_job() ? Escape::none : wanted_escape.value_or(Escape::none); }

  std::string title(const Place& /*place*/) const override {
    if (is_about_job()) return (stop == true ? "Stop " : "Read ") + text::summary(*job, longest_title_part);
    return (background == true ? "Run in the background: " : "Run ") + text::summary(*command, longest_title_part);
  }

  Result<void> check() const {
    if (is_given(command) && is_about_job()) {
      return failure(ErrorCode::invalid_params, "Give \"command\" or \"job\", not both.");
    }
    if (!is_given(command) && !is_about_job())
      return failure(ErrorCode::invalid_params, "\"command\" is empty or missing.");
    if (command && command->size() > max_command_bytes) {
      return failure(ErrorCode::too_large, "The command is over {} KiB. Write it to a script, and run that.",
                     max_command_bytes >> 10);
    }
    if (seconds() < 1 || seconds() > most_seconds) {
      return failure(ErrorCode::invalid_params, "\"timeout_seconds\" must be from 1 to {}.", most_seconds);
    }
    return {};
  }

  Task<Result<Outcome>> run(const Context& context) override {
    if (is_about_job()) return attend_job(context);
    return background == true ? start_job(context) : run_to_end(context);
  }

 private:
  /// Some models fill in every parameter.
  static bool is_given(const std::optional<std::string>& value) { return value && !text::trim(*value).empty(); }
  bool is_about_job() const { return is_given(job); }
  std::int64_t seconds() const { return timeout_seconds.value_or(default_seconds); }

  Task<Result<Outcome>> start_job(const Context& context) const {
    const auto order = co_await shell_command(*command, context);
    if (!order) co_return failure(order.error());
    if (context.stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled before it started.");
    const auto id = context.jobs.start(*order, context.sandbox, context.session_id);
    if (!id) co_return failure(id.error());
    auto told = fmt::format(
        "Started {0}. Call bash with job: \"{0}\" for its new output; add timeout_seconds to wait "
        "for its end, or stop: true to end it.",
        *id);
    if (context.sandbox && !context.sandbox->may_use_network) {
      told += " Its localhost is its own: to reach a server, both it and its client need escape: \"network\".";
    }
    co_return completed(std::move(told));
  }

  Task<Result<Outcome>> attend_job(const Context& context) const {
    const auto until = timeout_seconds ? Jobs::Until::end : Jobs::Until::output;
    const std::chrono::seconds patience(timeout_seconds.value_or(seconds_to_wait_for_output));
    auto asking = stop == true ? context.jobs.stop(*job) : context.jobs.read(*job, until, patience, context.stop);
    auto news = co_await asking;
    if (!news) co_return failure(news.error());
    co_return outcome_of(std::move(*news));
  }

  Task<Result<Outcome>> run_to_end(const Context& context) const {
    static ProcessGate gate(commands_at_once);
    auto order = co_await shell_command(*command, context);
    if (!order) co_return failure(order.error());
    const LimitedProcess::Options options{.command = std::move(order->command),
                                          .time_limit = std::chrono::seconds(seconds()),
                                          .preparation = std::move(order->preparation)};
    LimitedProcess process(context);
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
    co_return advised(ending(output.text(), exit, process.timed_out(), context.stop.stop_requested()), context.sandbox);
  }

  Outcome ending(std::string output, const Process::Exit& exit, bool timed_out, bool cancelled) const {
    if (exit.code == 0) return completed(output.empty() ? "[Exit code 0, no output.]" : std::move(output));
    if (exit.code || (!cancelled && !timed_out)) return exited(std::move(output), exit);
    if (cancelled) return noted(ToolStatus::cancelled, std::move(output), "Cancelled while it ran.");
    return noted(ToolStatus::failed, std::move(output),
                 fmt::format("Timed out after {} s. If it needs longer, raise timeout_seconds.", seconds()));
  }
};

}  // namespace

Tool bash_tool() {
  return define<Bash>("bash", protocol::ToolKind::execute,
                      "Runs a command in a new shell in the workspace, with no input. What it leaves running ends with "
                      "it. Its sandbox has no network, an empty /tmp and a read-only .git: to commit, run `git add "
                      "... && git commit ...` with escape whole. Prefer the other tools for files.");
}

}  // namespace subagentd::tools
