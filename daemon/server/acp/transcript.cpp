#include "server/acp/transcript.hpp"

#include "base/ids.hpp"
#include "protocol/overloaded.hpp"
#include "protocol/text.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {

using namespace protocol;

void Transcript::follow(const Session& session, const Event& event) {
  if (outlet_.is_folded(session) || outlet_.phase() == Outlet::Phase::hidden) return;
  const auto send_delta = [&](Stream& stream, const Delta& delta) {
    delta.restart.value_or(false) ? send_rest(session, stream, delta.text) : send_piece(session, stream, delta.text);
  };
  std::visit(
      Overloaded{[&](const TurnStarted& turn) { progress_[&session].awaits_task = turn.tool_call_id.has_value(); },
                 [&](const MessageDelta& delta) { send_delta(progress_[&session].text, delta); },
                 [&](const ReasoningDelta& delta) { send_delta(progress_[&session].thought, delta); },
                 [&](const MessageCompleted& message) { send_message(session, message); },
                 [&](const TurnFinished&) { progress_.erase(&session); }, [](const auto&) {}},
      event.body);
}

bool Transcript::forget_echo(const Prompt& prompt) {
  const auto own = std::ranges::find(own_prompts_, prompt);
  if (own == own_prompts_.end()) return false;
  own_prompts_.erase(own);
  return true;
}

void Transcript::send_message(const Session& session, const MessageCompleted& message) {
  if (message.role == Role::daemon) return;  // It is for the model. What it reports has been shown in its own place.
  auto progress = std::exchange(progress_[&session], {});
  if (message.role == Role::assistant) {
    send_rest(session, progress.thought, message.reasoning.value_or(""));
    const auto author = message.answered_by ? fmt::format("**{}:**\n\n", *message.answered_by) : "";
    send_rest(session, progress.text, author + message.text);
  } else if (progress.awaits_task) {
    send_task(session, message);
  } else if (session.parent != nullptr || !forget_echo(message)) {
    send_user_prompt(session, message);
  }
}

void Transcript::send_task(const Session& child, const Prompt& prompt) {
  outlet_.send(child, "session_message", [&](JsonWriter& out) {
    out.member("messageId", new_id("msg"));
    out.member("senderSessionId", child.parent->id);
    out.member("recipientSessionId", child.id);
    out.member("content", blocks_of(prompt));
  });
}

void Transcript::send_user_prompt(const Session& session, const Prompt& prompt) {
  const auto message_id = new_id("msg");
  for (const auto& block : blocks_of(prompt)) {
    outlet_.send(session, "user_message_chunk", [&](JsonWriter& out) {
      out.member("content", block);
      out.member("messageId", message_id);
    });
  }
}

void Transcript::send_piece(const Session& session, Stream& stream, std::string_view piece) {
  if (piece.empty()) return;
  if (stream.sent.empty()) stream.message_id = new_id("msg");
  stream.sent += piece;
  outlet_.send(session, stream.update_kind, [&](JsonWriter& out) {
    out.member("content", text_block(piece));
    out.member("messageId", stream.message_id);
  });
}

/// Sends what was not streamed to this client: all of it, in a replay.
void Transcript::send_rest(const Session& session, Stream& stream, std::string_view whole) {
  if (text::trim(whole) == text::trim(stream.sent)) return;
  // ACP cannot take text back, so a retry is a new message.
  if (!whole.starts_with(stream.sent)) stream.sent.clear();
  send_piece(session, stream, whole.substr(stream.sent.size()));
}

}  // namespace subagentd::acp
