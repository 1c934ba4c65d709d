// The part of Updates that follows tool calls.

#include "protocol/text.hpp"
#include "server/acp/updates.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

/// An update replaces a call's content whole, so a running command shows only its latest output, and not too often.
constexpr std::size_t shown_output_bytes = 4096;
constexpr std::chrono::milliseconds output_interval{100};
constexpr std::size_t max_diffs_of_child = 50;

void write_location(JsonWriter& out, const std::optional<std::string>& path) {
  if (path) out.array("locations", [&] { out.object([&] { out.member("path", *path); }); });
}

}  // namespace

void Updates::on(const Session& session, const ToolStarted& started) {
  auto& call = calls_[started.tool_call_id];
  call.started = started;
  if (!is_folded(session) || started.kind == ToolKind::delegate) show_call(session, call);
  if (is_folded(session)) follow_in_title(session, started.title);
}

void Updates::on(const Session& session, const ToolOutput& output) {
  const auto found = calls_.find(output.tool_call_id);
  if (found == calls_.end() || !found->second.shown) return;
  auto& call = found->second;
  call.output = std::string(text::tail(call.output + output.text, shown_output_bytes));
  if (loop::Clock::now() - call.output_sent < output_interval) return;
  call.output_sent = loop::Clock::now();
  send(shown_in(session), "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", output.tool_call_id);
    out.array("content", [&] { write_text_content(out, fenced(call.output)); });
  });
}

void Updates::on(const Session& session, const ToolFinished& finished) {
  auto node = calls_.extract(finished.tool_call_id);
  // The client may have joined after the call began.
  auto call = node ? std::move(node.mapped()) : OpenCall{{finished.tool_call_id, "", {}, finished.title, {"{}"}}};
  if (!is_folded(session)) show_call(session, call);
  if (finished.diff && call.started.path) call.diffs.emplace_back(*call.started.path, *finished.diff);

  if (!call.shown) {
    auto* outer = call_that_started(session);
    if (outer != nullptr && outer->diffs.size() < max_diffs_of_child)
      std::ranges::move(call.diffs, std::back_inserter(outer->diffs));
    return;
  }
  const bool is_prose = call.started.kind == ToolKind::delegate || call.started.kind == ToolKind::other;
  send(shown_in(session), "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", finished.tool_call_id);
    out.member("title", labelled(session, call.started.title));
    out.member("status", finished.status == ToolStatus::completed ? "completed" : "failed");
    out.array("content", [&] {
      if (!call.child_id.empty()) write_session_content(out, call.child_id);
      if (!finished.diff) write_text_content(out, is_prose ? finished.output : fenced(finished.output));
      for (const auto& [path, diff] : call.diffs) write_diff_content(out, path, diff);
    });
  });
}

void Updates::on(const Session& session, const ApprovalResolved& resolved) {
  const auto asked = calls_by_approval_.extract(resolved.approval_id);
  if (!asked) return;
  send_state(session, "running");
  if (resolved.decision == Answer::allow) send_status(session, asked.mapped(), "in_progress");
  if (is_folded(session)) follow_in_title(session, calls_[asked.mapped()].started.title);
}

const std::string& Updates::prepare_to_ask(const Session& session, const ApprovalRequested& approval) {
  calls_by_approval_[approval.approval_id] = approval.tool_call_id;
  const auto& asked_on = prepare_to_ask(session, approval.tool_call_id, approval.title);
  send_status(session, approval.tool_call_id, "pending");
  return asked_on;
}

const std::string& Updates::prepare_to_ask(const Session& session, const std::string& call_id, std::string_view title) {
  const auto [call, is_new] = calls_.try_emplace(call_id);
  if (is_new) call->second.started = {call_id, "", ToolKind::other, std::string(title), {"{}"}};
  show_call(session, call->second);
  send_state(session, "requires_action");
  if (is_folded(session)) follow_in_title(session, "waiting for you");
  return shown_in(session).id;
}

std::string Updates::labelled(const Session& session, std::string_view title) const {
  if (!is_folded(session)) return std::string(title);
  const auto path = session.agent_path();
  return fmt::format("{}: {}", text::join(std::vector<std::string_view>(path.begin(), path.end()), " › "), title);
}

ToolKind Updates::kind_of(const std::string& call_id) const { return calls_.at(call_id).started.kind; }

void Updates::show_call(const Session& session, OpenCall& call) {
  if (std::exchange(call.shown, true)) return;
  send(shown_in(session), "tool_call", [&](JsonWriter& out) {
    out.member("toolCallId", call.started.tool_call_id);
    out.member("title", labelled(session, call.started.title));
    if (!call.started.tool.empty()) out.member("name", call.started.tool);
    out.member("kind", kind_name(call.started.kind));
    out.member("status", "in_progress");
    write_location(out, call.started.path);
    out.member("rawInput", call.started.input);
  });
}

void Updates::send_status(const Session& session, const std::string& call_id, std::string_view status) {
  send(shown_in(session), "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", call_id);
    out.member("status", status);
  });
}

void Updates::follow_in_title(const Session& child, std::string_view activity) {
  const auto* call = call_that_started(child);
  if (call == nullptr || replaying_) return;
  send(tree_.root(), "tool_call_update", [&](JsonWriter& out) {
    out.member("toolCallId", call->started.tool_call_id);
    out.member("title", fmt::format("{} · {}", labelled(*child.parent, call->started.title), activity));
  });
}

Updates::OpenCall* Updates::call_that_started(const Session& child) {
  const auto found = calls_.find(child.info.tool_call_id.value_or(""));
  return found == calls_.end() ? nullptr : &found->second;
}

}  // namespace subagentd::acp
