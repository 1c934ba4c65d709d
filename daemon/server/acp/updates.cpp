// Sessions and their messages. tool_updates.cpp has the tool calls.

#include "server/acp/updates.hpp"

#include "base/ids.hpp"
#include "protocol/text.hpp"

namespace subagentd::acp {

using namespace protocol;

Updates::Updates(Peer& peer, Tree& tree, const Options& options, Capabilities capabilities)
    : peer_(peer), tree_(tree), options_(options), capabilities_(capabilities) {}

void Updates::translate(const Event& event) {
  std::visit([&](const auto& body) { this->on(tree_.session(event.session_id), body); }, event.body);
}

void Updates::forget_echo(const Prompt& prompt) { std::erase(own_prompts_, prompt); }

void Updates::send_commands() {
  send(tree_.root(), "available_commands_update", [&](JsonWriter& out) { options_.write_commands(out); });
}

void Updates::on(const Session& session, const SessionUpdated& updated) {
  if (session.parent != nullptr) return;
  if (updated.title) send(session, "session_info_update", [&](JsonWriter& out) { out.member("title", updated.title); });
  if (replaying_) return;
  if (updated.mode)
    send(session, "current_mode_update", [&](JsonWriter& out) { out.member("currentModeId", updated.mode); });
  if (updated.mode || updated.model || updated.agent) {
    send(session, "config_option_update", [&](JsonWriter& out) { options_.write_config(out, session); });
  }
}

void Updates::on(const Session& session, const TurnStarted& /*started*/) {
  if (session.parent == nullptr || is_folded(session)) return;
  send_state(session, "running");
  auto* call = call_that_started(session);
  if (call == nullptr) return;
  call->child_id = session.id;
  send(*session.parent, "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", session.info.tool_call_id);
    out.array("content", [&] { write_session_content(out, session.id); });
  });
}

void Updates::on(const Session& session, const TurnFinished& finished) {
  messages_.erase(&session);
  send_state(session, "idle", &finished.result);
}

void Updates::on(const Session& session, const MessageDelta& delta) { send_piece(session, &Progress::text, delta); }

void Updates::on(const Session& session, const ReasoningDelta& delta) {
  send_piece(session, &Progress::thought, delta);
}

void Updates::on(const Session& session, const MessageCompleted& message) {
  if (is_folded(session)) return;
  if (message.role == Role::user) return send_prompt(session, message);
  // Whatever was not streamed to this client: all of it, in a replay.
  if (message.reasoning) send_piece(session, &Progress::thought, {*message.reasoning, true});
  if (!message.text.empty()) send_piece(session, &Progress::text, {message.text, true});
  messages_.erase(&session);
}

void Updates::on(const Session& session, const UsageReported& usage) {
  if (is_folded(session) || !usage.context_window) return;
  send(session, "usage_update", [&](JsonWriter& out) {
    out.member("used", usage.request.tokens());
    out.member("size", usage.context_window);
  });
}

void Updates::on(const Session& session, const Notice& notice) {
  if (replaying_) return;
  if (capabilities_.notices) {
    send(shown_in(session), "notice", [&](JsonWriter& out) {
      out.member("severity", notice.severity);
      out.member("title", labelled(session, notice.text));
    });
  } else if (is_folded(session)) {
    follow_in_title(session, text::summary(notice.text, 200));
  } else if (notice.severity != Severity::info) {
    // As a thought, so that it is seen and yet is no part of the answer.
    send(session, "agent_thought_chunk", [&](JsonWriter& out) {
      out.key("content");
      write_text_block(out, fmt::format("subagentd: {}\n", notice.text));
      out.member("messageId", new_id("msg"));
    });
  }
}

void Updates::on(const Session& session, const TodoUpdated& todo) {
  if (is_folded(session)) return;
  send(session, "plan", [&](JsonWriter& out) {
    out.array("entries", [&] {
      for (const auto& item : todo.items) {
        out.object([&] {
          out.member("content", item.text);
          out.member("priority", "medium");
          out.member("status", item.status);
        });
      }
    });
  });
}

void Updates::on(const Session& session, const QuestionAnswered& /*answered*/) {
  if (!replaying_) send_state(session, "running");
}

void Updates::send(const Session& session, std::string_view kind,
                   const std::function<void(JsonWriter&)>& write_members) {
  announce(session);
  const auto params = json_object([&](JsonWriter& out) {
    out.reserve(256);
    out.member("sessionId", session.id);
    out.object("update", [&] {
      out.member("sessionUpdate", kind);
      write_members(out);
    });
  });
  peer_.notify("session/update", params.text);
}

void Updates::announce(const Session& session) {
  if (session.parent == nullptr || !announced_.insert(&session).second) return;
  send(*session.parent, "subagent_update", [&](JsonWriter& out) {
    out.member("sessionId", session.id);
    out.member("title", session.info.agent);
    out.member("description", session.info.title);
    out.object("capabilities", [&] { out.member("cancel", Empty()); });
  });
}

void Updates::send_state(const Session& child, std::string_view state, const TurnResult* result) {
  if (child.parent == nullptr || is_folded(child)) return;
  announce(child);
  send(*child.parent, "subagent_update", [&](JsonWriter& out) {
    out.member("sessionId", child.id);
    out.object("state", [&] {
      out.member("state", state);
      if (result == nullptr) return;
      const auto reason = stop_reason(*result);
      out.member("stopReason", reason.value_or("error"));
      if (!reason && result->error) out.member("error", acp_error(*result->error));
    });
  });
}

void Updates::send_prompt(const Session& session, const Prompt& prompt) {
  if (const auto own = std::ranges::find(own_prompts_, prompt);
      session.parent == nullptr && own != own_prompts_.end()) {
    own_prompts_.erase(own);
    return;
  }
  const auto message_id = new_id("msg");
  const auto send_block = [&](const auto& write_block) {
    send(session, "user_message_chunk", [&](JsonWriter& out) {
      out.key("content");
      write_block(out);
      out.member("messageId", message_id);
    });
  };
  send_block([&](JsonWriter& out) { write_text_block(out, prompt.text); });
  if (!prompt.attachments) return;
  for (const auto& attachment : *prompt.attachments)
    send_block([&](JsonWriter& out) { write_attachment_block(out, attachment); });
}

void Updates::send_piece(const Session& session, Stream Progress::* which, const Delta& delta) {
  if (is_folded(session)) return;
  auto& progress = messages_[&session];
  auto& stream = progress.*which;
  std::string_view piece = delta.text;
  if (delta.restart && piece.size() < stream.sent_bytes) {
    // ACP cannot take text back, so a retry is a new message.
    stream.sent_bytes = 0;
    progress.message_id.clear();
  }
  if (delta.restart) piece.remove_prefix(stream.sent_bytes);
  if (piece.empty()) return;
  stream.sent_bytes += piece.size();
  if (progress.message_id.empty()) progress.message_id = new_id("msg");
  send(session, stream.update_kind, [&](JsonWriter& out) {
    out.key("content");
    write_text_block(out, piece);
    out.member("messageId", which == &Progress::text ? progress.message_id : progress.message_id + "_thought");
  });
}

}  // namespace subagentd::acp
