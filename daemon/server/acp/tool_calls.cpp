#include "server/acp/tool_calls.hpp"

#include "engine/ending.hpp"
#include "protocol/text.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

/// An update replaces a call's content whole, so a running command shows only its latest output, and not too often.
constexpr std::size_t shown_output_bytes = 4096;
constexpr std::chrono::milliseconds output_interval{100};
constexpr std::size_t max_diffs_of_child = 50;
constexpr std::size_t longest_activity = 200;

ToolStarted stand_in(std::string call_id, ToolKind kind, std::string title) {
  return {.tool_call_id = std::move(call_id), .kind = kind, .title = std::move(title), .input = {"{}"}};
}

std::string_view activity_of(RequestState state) {
  if (state == RequestState::queued) return "queued for the model";
  return state == RequestState::throttled ? "waiting out a rate limit" : "thinking";
}

}  // namespace

void ToolCalls::follow(const Session& session, const Event& event) {
  if (const auto ask = ask_opened_by(event)) on_ask(session, *ask);
  if (const auto ask_id = ask_settled_by(event)) on_answer(session, *ask_id);
  std::visit([&](const auto& body) { this->on(session, body); }, event.body);
}

void ToolCalls::send_current() {
  for (auto& [id, call] : calls_) {
    if (call.visible) show(call);
  }
}

ToolKind ToolCalls::kind_of(const std::string& call_id) const {
  const auto found = calls_.find(call_id);
  return found == calls_.end() ? ToolKind::other : found->second.started.kind;
}

void ToolCalls::on(const Session& session, const ToolStarted& started) {
  open(session, started);
  follow_in_title(session, started.title);
}

void ToolCalls::on(const Session& /*session*/, const ToolOutput& output) {
  auto* call = find(output.tool_call_id);
  if (call == nullptr || !call->visible) return;
  call->output = std::string(text::tail(call->output + output.text, shown_output_bytes));
  if (with_new_output_.empty()) output_timer_.start(output_interval, [this] { send_outputs(); });
  with_new_output_.insert(output.tool_call_id);
}

void ToolCalls::on(const Session& session, const ToolFinished& finished) {
  auto* call = find(finished.tool_call_id);
  // A call that a crash cut off may never have started.
  if (call == nullptr) call = &open(session, stand_in(finished.tool_call_id, ToolKind::other, finished.title));
  call->ends_with_child = call->child != nullptr && call_of(*call->child) == call;
  if (!call->ends_with_child) close(*call, finished);
}

void ToolCalls::on(const Session& session, const TurnStarted& turn) {
  if (session.parent == nullptr) return;
  auto* call = find(turn.tool_call_id.value_or(""));
  if (outlet_.is_folded(session)) {
    if (call == nullptr) {
      auto title = fmt::format("{}: {}", session.info.agent, session.info.title.value_or("subagent"));
      call = &open(*session.parent, stand_in(turn.turn_id, ToolKind::delegate, std::move(title)));
      call->ends_with_child = true;
    }
    call->child = &session;
    calls_by_child_[&session] = call->started.tool_call_id;
  } else if (call != nullptr) {
    call->child = &session;
    update(*call, [&](JsonWriter& out) { out.array("content", [&] { write_session_content(out, session.id); }); });
  }
}

void ToolCalls::on(const Session& session, const TurnFinished& turn) {
  auto* call = call_of(session);
  calls_by_child_.erase(&session);
  if (call != nullptr && call->ends_with_child) close(*call, report_of(turn.result));
}

void ToolCalls::on(const Session& session, const RequestWaiting& waiting) {
  follow_in_title(session, activity_of(waiting.state));
}

void ToolCalls::on(const Session& session, const Notice& notice) { follow_in_title(session, notice.text); }

void ToolCalls::on_ask(const Session& session, const OpenedAsk& ask) {
  auto* call = find(ask.call_id);
  if (call == nullptr) call = &open(session, stand_in(ask.call_id, ToolKind::other, ask.title));
  calls_by_ask_[ask.id] = ask.call_id;
  call->asking = true;
  update(*call, [](JsonWriter& out) { out.member("status", "pending"); });
  follow_in_title(session, "waiting for you");
}

void ToolCalls::on_answer(const Session& session, const std::string& ask_id) {
  const auto asked = calls_by_ask_.extract(ask_id);
  auto* call = asked ? find(asked.mapped()) : nullptr;
  if (call == nullptr) return;
  call->asking = false;
  update(*call, [](JsonWriter& out) { out.member("status", "in_progress"); });
  follow_in_title(session, call->started.title);
}

ToolCalls::Call& ToolCalls::open(const Session& session, ToolStarted started) {
  auto& call = calls_[started.tool_call_id];
  call = {.session = &session, .started = std::move(started)};
  if (!outlet_.is_folded(session) || call.started.kind == ToolKind::delegate) show(call);
  return call;
}

void ToolCalls::close(Call& call, const ToolFinished& finished) {
  const auto kept = calls_.extract(calls_.find(call.started.tool_call_id));
  if (finished.diff && call.started.path) call.diffs.emplace_back(*call.started.path, *finished.diff);
  if (!call.visible) {
    auto* outer = call_of(*call.session);
    if (outer != nullptr && outer->diffs.size() < max_diffs_of_child) {
      std::ranges::move(call.diffs, std::back_inserter(outer->diffs));
    }
    return;
  }
  const bool is_prose = call.started.kind == ToolKind::delegate || call.started.kind == ToolKind::other;
  const bool links_to_child = call.child != nullptr && !outlet_.is_folded(*call.child);
  if (links_to_child) outlet_.announce(*call.child);
  update(call, [&](JsonWriter& out) {
    out.member("title", outlet_.labelled(*call.session, call.started.title));
    out.member("status", finished.status == ToolStatus::completed ? "completed" : "failed");
    out.array("content", [&] {
      if (links_to_child) write_session_content(out, call.child->id);
      if (!finished.diff) write_text_content(out, is_prose ? finished.output : fenced(finished.output));
      for (const auto& [path, diff] : call.diffs) write_hunks_content(out, path, diff);
    });
  });
}

ToolCalls::Call* ToolCalls::find(const std::string& call_id) {
  const auto found = calls_.find(call_id);
  return found == calls_.end() ? nullptr : &found->second;
}

ToolCalls::Call* ToolCalls::call_of(const Session& child) {
  const auto found = calls_by_child_.find(&child);
  return found == calls_by_child_.end() ? nullptr : find(found->second);
}

void ToolCalls::show(Call& call) {
  call.visible = true;
  if (call.sent || outlet_.phase() == Outlet::Phase::hidden) return;
  call.sent = true;
  const auto& started = call.started;
  outlet_.send(*call.session, "tool_call", [&](JsonWriter& out) {
    out.member("toolCallId", started.tool_call_id);
    out.member("title", outlet_.labelled(*call.session, started.title));
    if (!started.tool.empty()) out.member("name", started.tool);
    out.member("kind", kind_name(started.kind));
    out.member("status", call.asking ? "pending" : "in_progress");
    if (started.path) write_location(out, *started.path);
    out.member("rawInput", started.input);
  });
}

void ToolCalls::update(Call& call, const Outlet::Members& write_members) {
  show(call);
  outlet_.send(*call.session, "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", call.started.tool_call_id);
    write_members(out);
  });
}

void ToolCalls::follow_in_title(const Session& child, std::string_view activity) {
  auto* call = call_of(child);
  if (call == nullptr || outlet_.phase() != Outlet::Phase::live) return;
  update(*call, [&](JsonWriter& out) {
    out.member("title", fmt::format("{} · {}", outlet_.labelled(*call->session, call->started.title),
                                    text::summary(activity, longest_activity)));
  });
}

void ToolCalls::send_outputs() {
  for (const auto& call_id : std::exchange(with_new_output_, {})) {
    auto* call = find(call_id);
    if (call == nullptr) continue;
    update(*call,
           [&](JsonWriter& out) { out.array("content", [&] { write_text_content(out, fenced(call->output)); }); });
  }
}

}  // namespace subagentd::acp
