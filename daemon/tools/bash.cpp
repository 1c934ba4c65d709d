#include "tools/define.hpp"
#include "tools/limited_process.hpp"
#include "tools/long_output.hpp"

namespace subagentd::tools {
namespace {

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

struct Bash final : Call {
  std::string command;
  std::optional<std::int64_t> timeout_seconds;

  static void fields(auto& self, auto&& field) {
    field("command", self.command);
    field("timeout_seconds", self.timeout_seconds, "Default 120, at most 3600.");
  }

  std::optional<std::string> command_line() const override { return command; }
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
    const LimitedProcess::Options options{
        .command = {{"bash", "-c", "--", command}, context.workspace.root(), context.env},
        .time_limit = std::chrono::seconds(seconds())};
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
    co_return outcome_of(output.text(), exit, process.timed_out(), context.stop.stop_requested());
  }

 private:
  std::int64_t seconds() const { return timeout_seconds.value_or(default_seconds); }

  Outcome outcome_of(std::string output, const Process::Exit& exit, bool timed_out, bool cancelled) const {
    using protocol::ToolStatus;
    const auto ended = [&](ToolStatus status, std::string_view how) {
      const bool at_line_start = output.empty() || output.ends_with('\n');
      return Outcome{.status = status, .output = fmt::format("{}{}[{}]", output, at_line_start ? "" : "\n", how)};
    };
    if (exit.code == 0)
      return output.empty() ? ended(ToolStatus::completed, "Exit code 0, no output.") : completed(output);
    if (exit.code) return ended(ToolStatus::failed, fmt::format("Exit code {}.", *exit.code));
    if (cancelled) return ended(ToolStatus::cancelled, "Cancelled while it ran.");
    if (!timed_out) return ended(ToolStatus::failed, fmt::format("Killed by signal {}.", exit.signal));
    return ended(ToolStatus::failed,
                 fmt::format("Timed out after {} s. If it needs longer, raise timeout_seconds.", seconds()));
  }
};

}  // namespace

Tool bash_tool() {
  return define<Bash>("bash", protocol::ToolKind::execute,
                      "Runs a command in a new shell in the workspace, with no input. What it leaves running ends with "
                      "it. For reading, searching and changing files, prefer the other tools.");
}

}  // namespace subagentd::tools
