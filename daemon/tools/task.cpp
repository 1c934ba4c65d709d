#include "tools/define.hpp"

namespace subagentd::tools {
namespace {

struct Delegate final : Call, Delegation {
  static void fields(auto& self, auto&& field) {
    field("description", self.description, "A few words, shown to the user.");
    field("prompt", self.prompt, "The whole job, and what to send back. The subagent sees nothing else.");
    field("agent", self.agent, "Default: general, with your tools.");
    field("reason", self.reason, "Why this agent, in a few words.");
    field("session_id", self.session_id, "Go on with this subagent of yours, which keeps its context.");
    field("background", self.background, "Return at once. The result comes later, as a message.");
    field("isolation", self.isolation, "Work in a copy of the workspace, merged back at the end.");
    field("budget", self.budget);
    field("output_schema", self.output_schema, "A JSON Schema that the answer must fit.");
  }

  Result<void> check() const {
    if (text::trim(prompt).empty()) return failure(ErrorCode::invalid_params, "\"prompt\" is empty.");
    return {};
  }

  std::optional<std::string> subject() const override { return session_id.value_or(agent.value_or("general")); }

  std::string title(const Place& /*place*/) const override {
    return fmt::format("{}: {}", text::summary(agent.value_or(session_id ? "Go on" : "general"), longest_title_part),
                       text::summary(description, longest_title_part));
  }

  Task<Result<Outcome>> run(const Context& context) override { return context.host.delegate(*this); }
};

struct FindAgent final : Call {
  std::string query;

  static void fields(auto& self, auto&& field) { field("query", self.query, "A few keywords."); }

  std::string title(const Place& /*place*/) const override {
    return "Find an agent for " + text::summary(query, longest_title_part);
  }

  Task<Result<Outcome>> run(const Context& context) override { co_return completed(context.host.find_agents(query)); }
};

}  // namespace

Tool task_tool() {
  auto tool = define<Delegate>("task", protocol::ToolKind::delegate,
                               "Hands a job to a subagent with a clean context, and gives its answer. The calls of one "
                               "reply run at the same time.");
  tool.needs = Tool::Need::subagents;
  return tool;
}

Tool find_agent_tool() {
  auto tool =
      define<FindAgent>("find_agent", protocol::ToolKind::other, "Searches the agents' names and descriptions.");
  tool.goes_with = "task";
  tool.needs = Tool::Need::long_roster;
  return tool;
}

}  // namespace subagentd::tools
