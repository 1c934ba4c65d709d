#include "engine/call_host.hpp"

#include "engine/asking.hpp"
#include "engine/delegation.hpp"

namespace subagentd {

Task<Result<tools::Outcome>> CallHost::delegate(const tools::Delegation& delegation) {
  return run_child(turn_, call_id_, delegation);
}

Task<std::optional<std::string>> CallHost::ask(std::string question, std::vector<std::string> options) {
  protocol::QuestionAsked asked{
      .tool_call_id = call_id_, .question = std::move(question), .options = std::move(options)};
  auto answered = co_await ask_question(turn_, std::move(asked));
  co_return std::move(answered.answer);
}

Task<Result<void>> CallHost::permit(tools::Destination destination) {
  co_return failure(ErrorCode::denied, "Denied: {} may not be reached.", destination.host);
}

void CallHost::show_output(std::string_view text) { turn_.emit(protocol::ToolOutput{call_id_, std::string(text)}); }

void CallHost::show_todo(std::vector<protocol::TodoItem> items) { turn_.emit(protocol::TodoUpdated{std::move(items)}); }

Task<Result<void>> CallHost::journal(const Place& /*place*/, const Change& /*change*/) { co_return Result<void>(); }

std::optional<std::string> CallHost::version_seen(const std::string& path) const {
  const auto seen = turn_.session.files_seen.find(path);
  return seen == turn_.session.files_seen.end() ? std::nullopt : std::optional(seen->second.version);
}

std::string CallHost::author_of(const std::string& path, std::string_view version) const {
  for (const auto& [id, session] : turn_.tree->sessions()) {
    const auto seen = session.files_seen.find(path);
    if (seen != session.files_seen.end() && seen->second.own_change && seen->second.version == version) {
      return fmt::format("the agent {} (\"{}\")", session.agent(), session.info.title.value_or(id));
    }
  }
  return "the user or a command";
}

}  // namespace subagentd
