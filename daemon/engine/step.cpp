#include "engine/step.hpp"

#include <unordered_set>

#include "engine/authority.hpp"

namespace subagentd {
namespace {

using namespace protocol;

class Listener final : public ReplyListener {
 public:
  enum class Text : std::uint8_t { streamed, unseen };

  Listener(const Turn& turn, Text text) : turn_(turn), streams_(text == Text::streamed) {}

  void on_wait(RequestState state) override { turn_.emit(RequestWaiting{state}); }

  Result<void> may_send(const Model& model) override {
    auto allowed = turn_.allowance->check(model, !counted_);
    if (allowed && !std::exchange(counted_, true)) turn_.allowance->count_step();
    return allowed;
  }

  void on_text(std::string_view text) override {
    if (!streams_) return;
    text_ += text;
    turn_.emit(MessageDelta{{std::string(text)}});
  }

  void on_reasoning(std::string_view text) override {
    has_reasoned_ = streams_;
    if (streams_) turn_.emit(ReasoningDelta{{std::string(text)}});
  }

  void on_retry(std::string_view why) override {
    if (std::exchange(has_reasoned_, false)) turn_.emit(ReasoningDelta{{"", true}});
    if (!std::exchange(text_, "").empty()) turn_.emit(MessageDelta{{"", true}});
    turn_.warn(std::string(why));
  }

  const std::string& text() const { return text_; }

 private:
  const Turn& turn_;
  bool streams_;
  std::string text_;
  bool has_reasoned_ = false;
  bool counted_ = false;
};

ModelRequest request_of(const Turn& turn, std::string_view instructions, std::span<const ToolSpec* const> tools,
                        std::span<const Message> history) {
  return {.models = turn.models,
          .env = turn.scope->env,
          .system = instructions,
          .tools = tools,
          .history = history,
          .effort = turn.agent.effort ? std::string_view(*turn.agent.effort) : "",
          .idle_limit = std::chrono::seconds(turn.scope->settings.limits.stream_idle_seconds),
          .tree_id = turn.tree->id(),
          .is_root = turn.session.parent == nullptr};
}

void assign_ids(std::vector<ToolCall>& calls) {
  std::unordered_set<std::string> provider_ids;
  for (auto& call : calls) {
    call.id = new_id("call");
    if (call.provider_id.empty() || !provider_ids.insert(call.provider_id).second) call.provider_id = call.id;
  }
}

void log_message(const Turn& turn, const ModelReply& reply) {
  MessageCompleted message{{reply.text}, Role::assistant};
  if (!reply.reasoning.empty()) message.reasoning = reply.reasoning;
  if (!reply.calls.empty()) message.tool_calls = reply.calls;
  message.provider_data = reply.provider_data;
  turn.emit(std::move(message));
}

void log_usage(const Turn& turn, const ModelReply& reply) {
  turn.allowance->spend(reply.usage);
  auto so_far = turn.session.turn->result.usage;
  const auto& model = turn.models.at(reply.model_index);
  turn.emit(UsageReported{reply.usage, so_far += reply.usage, model.context_window(), model.name()});
}

}  // namespace

Task<Result<ModelReply>> ask_model(const Turn& turn, std::string_view instructions) {
  const auto tools = turn.toolbox->offered(Authority::of(turn));
  const auto request = request_of(turn, instructions, tools, turn.session.history);
  Listener listener(turn, Listener::Text::streamed);
  auto reply = co_await turn.services.models.complete(request, listener, turn.stop());
  if (reply) {
    assign_ids(reply->calls);
    log_message(turn, *reply);
    log_usage(turn, *reply);
  } else if (!listener.text().empty()) {
    turn.emit(MessageCompleted{{listener.text()}, Role::assistant});
  }
  co_return reply;
}

Task<Result<ModelReply>> ask_model_aside(const Turn& turn, std::string_view instructions, std::string question) {
  const Message message{Role::user, std::move(question)};
  const auto request = request_of(turn, instructions, {}, std::span(&message, 1));
  Listener listener(turn, Listener::Text::unseen);
  auto reply = co_await turn.services.models.complete(request, listener, turn.stop());
  if (reply) log_usage(turn, *reply);
  co_return reply;
}

}  // namespace subagentd
