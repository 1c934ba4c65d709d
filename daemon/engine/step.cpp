#include "engine/step.hpp"

#include <unordered_set>

#include "base/ids.hpp"
#include "engine/access.hpp"

namespace subagentd {
namespace {

using namespace protocol;

class Streamer final : public ReplyListener {
 public:
  explicit Streamer(const Turn& turn) : turn_(turn) {}

  void on_wait(RequestState state) override { turn_.emit(RequestWaiting{state}); }
  Result<void> may_send(const Model& /*model*/) override { return {}; }

  void on_text(std::string_view text) override {
    text_ += text;
    turn_.emit(MessageDelta{{std::string(text)}});
  }

  void on_reasoning(std::string_view text) override {
    has_reasoned_ = true;
    turn_.emit(ReasoningDelta{{std::string(text)}});
  }

  void on_retry(std::string_view why) override {
    if (std::exchange(has_reasoned_, false)) turn_.emit(ReasoningDelta{{"", true}});
    if (!std::exchange(text_, "").empty()) turn_.emit(MessageDelta{{"", true}});
    turn_.emit(Notice{Severity::warning, std::string(why)});
  }

  const std::string& text() const { return text_; }

 private:
  const Turn& turn_;
  std::string text_;
  bool has_reasoned_ = false;
};

void assign_ids(std::vector<ToolCall>& calls) {
  std::unordered_set<std::string> provider_ids;
  for (auto& call : calls) {
    call.id = new_id("call");
    if (call.provider_id.empty() || !provider_ids.insert(call.provider_id).second) call.provider_id = call.id;
  }
}

void log_reply(const Turn& turn, const ModelReply& reply) {
  MessageCompleted message{{reply.text}, Role::assistant};
  if (!reply.reasoning.empty()) message.reasoning = reply.reasoning;
  if (!reply.calls.empty()) message.tool_calls = reply.calls;
  message.provider_data = reply.provider_data;
  turn.emit(std::move(message));

  turn.scope->tokens_used += reply.usage.tokens();
  auto so_far = turn.session.turn ? turn.session.turn->result.usage : Usage();
  turn.emit(UsageReported{reply.usage, so_far += reply.usage, turn.models.at(reply.model_index).context_window()});
}

}  // namespace

Task<Result<ModelReply>> ask_model(const Turn& turn, std::string_view instructions) {
  const auto tools = offered_tools(turn);
  const ModelRequest request{.models = turn.models,
                             .env = turn.scope->env,
                             .system = instructions,
                             .tools = tools,
                             .history = turn.session.history,
                             .effort = turn.agent.effort ? std::string_view(*turn.agent.effort) : "",
                             .idle_limit = std::chrono::seconds(turn.scope->settings.limits.stream_idle_seconds),
                             .tree_id = turn.tree->id(),
                             .is_root = turn.session.parent == nullptr};
  Streamer streamer(turn);
  auto reply = co_await turn.services.models.complete(request, streamer, turn.stop());
  if (reply) {
    assign_ids(reply->calls);
    log_reply(turn, *reply);
  } else if (!streamer.text().empty()) {
    turn.emit(MessageCompleted{{streamer.text()}, Role::assistant});
  }
  co_return reply;
}

}  // namespace subagentd
