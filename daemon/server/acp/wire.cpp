#include "server/acp/wire.hpp"

#include <ctime>

namespace subagentd::acp {
namespace {

using namespace protocol;

constexpr auto resource_not_found = static_cast<ErrorCode>(-32002);

}  // namespace

Capabilities Capabilities::from(Json initialize_params) {
  const auto client_capabilities = initialize_params["clientCapabilities"];
  const auto has = [](Json capability) { return capability.is(Json::Kind::object); };
  return {.subagents = has(client_capabilities["subagents"]),
          .notices = has(client_capabilities["session"]["notices"]),
          .forms = has(client_capabilities["elicitation"]["form"]),
          // It labels options by their kind alone and gives them one key, so the user would answer what they never saw.
          .named_options = initialize_params["clientInfo"]["name"].string() != "CodeCompanion.nvim"};
}

std::optional<OpenedAsk> ask_opened_by(const Event& event) {
  if (const auto* ask = event.as<ApprovalRequested>())
    return OpenedAsk{ask->approval_id, ask->tool_call_id, ask->title};
  if (const auto* ask = event.as<QuestionAsked>()) return OpenedAsk{ask->question_id, ask->tool_call_id, ask->question};
  return std::nullopt;
}

std::optional<std::string> ask_settled_by(const Event& event) {
  if (const auto* resolved = event.as<ApprovalResolved>()) return resolved->approval_id;
  if (const auto* answered = event.as<QuestionAnswered>()) return answered->question_id;
  return std::nullopt;
}

std::string_view kind_name(ToolKind kind) { return kind == ToolKind::delegate ? "think" : name_of(kind); }

std::optional<std::string_view> stop_reason(const TurnResult& result) {
  const auto code = result.error.value_or(Error()).code;
  if (result.status == TurnStatus::completed) return "end_turn";
  if (result.status == TurnStatus::cancelled) return "cancelled";
  if (result.status == TurnStatus::limit_reached)
    return code == ErrorCode::token_limit ? "max_tokens" : "max_turn_requests";
  // Never "refusal", which tells the editor to hide the turn, as one that is out of the history.
  return std::nullopt;
}

Error acp_error(Error error) {
  if (error.code == ErrorCode::not_found) error.code = resource_not_found;
  if (error.code == ErrorCode::bad_workspace) error.code = ErrorCode::invalid_params;
  return error;
}

std::string iso_time(std::int64_t time_ms) {
  const std::time_t seconds = time_ms / 1000;
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  std::array<char, 32> text{};
  const auto length = std::strftime(text.data(), text.size(), "%FT%T", &utc);
  return fmt::format("{}.{:03}Z", std::string_view(text.data(), length), time_ms % 1000);
}

}  // namespace subagentd::acp
