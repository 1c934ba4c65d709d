#include "tools/define.hpp"
#include "tools/long_output.hpp"

namespace subagentd::tools {
namespace {

struct Delegate final : Call, Delegation {
  static void fields(auto& self, auto&& field) {
    field("description", self.description, "A few words, shown to the user.");
    field("prompt", self.prompt, "The whole job, and what to send back. The subagent sees nothing else.");
    field("agent", self.agent, "Default: general, with your tools.");
    field("reason", self.reason, "Why this agent, in a few words.");
  }

  Result<void> check() const {
    if (text::trim(prompt).empty()) return failure(ErrorCode::invalid_params, "\"prompt\" is empty.");
    return {};
  }

  std::string title(const Place& /*place*/) const override {
    return fmt::format("{}: {}", text::summary(agent.value_or("general"), longest_title_part),
                       text::summary(description, longest_title_part));
  }

  Task<Result<Outcome>> run(const Context& context) override {
    auto outcome = co_await context.host.delegate(*this);
    if (!outcome) co_return outcome;
    LongOutput output(context.spill_file);
    co_await output.append(outcome->output);
    outcome->output = output.text();
    co_return outcome;
  }
};

}  // namespace

Tool task_tool() {
  return define<Delegate>("task", protocol::ToolKind::delegate,
                          "Hands a job to a subagent with a clean context, and gives its answer. The calls of one "
                          "reply run at the same time.");
}

}  // namespace subagentd::tools
