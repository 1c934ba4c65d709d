#include "server/acp/status.hpp"

#include "base/ids.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

void send_changes(Outlet& outlet, const Options& options, const Session& root, const SessionUpdated& changes) {
  if (changes.title && !changes.title->empty()) {
    outlet.send(root, "session_info_update", [&](JsonWriter& out) { out.member("title", changes.title); });
  }
  // The reply to session/load has the options as they are now.
  if (outlet.phase() != Outlet::Phase::live) return;
  if (changes.mode) {
    outlet.send(root, "current_mode_update", [&](JsonWriter& out) { out.member("currentModeId", changes.mode); });
  }
  if (changes.mode || changes.model || changes.agent) {
    outlet.send(root, "config_option_update", [&](JsonWriter& out) { options.write_config(out, root); });
  }
}

/// Of all its turns, with the descendants that have ended. Nothing if the price of any part is unknown.
std::optional<double> cost_so_far(const Session& session) {
  Usage total;
  for (const auto& result : session.results) total += result.total_usage;
  if (session.turn) total += session.turn->result.total_usage;
  return total.cost_usd;
}

void send_usage(Outlet& outlet, const Session& session, const UsageReported& usage) {
  if (!usage.context_window) return;  // ACP requires it.
  const auto cost = usage.request.cost_usd ? cost_so_far(session) : std::nullopt;
  outlet.send(session, "usage_update", [&](JsonWriter& out) {
    out.member("used", usage.request.tokens());
    out.member("size", usage.context_window);
    if (!cost) return;
    out.object("cost", [&] {
      out.member("amount", cost);
      out.member("currency", "USD");
    });
  });
}

void send_plan(Outlet& outlet, const Session& session, const TodoUpdated& todo) {
  outlet.send(session, "plan", [&](JsonWriter& out) {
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

}  // namespace

void follow_status(Outlet& outlet, const Options& options, const Session& session, const Event& event) {
  if (const auto* notice = event.as<Notice>()) send_notice(outlet, session, *notice);
  if (outlet.is_folded(session)) return;
  // A stop reason cannot say which limit it was.
  if (const auto* ended = event.as<TurnFinished>(); ended && ended->result.status == TurnStatus::limit_reached)
    send_notice(outlet, session, {Severity::warning, ended->result.error.value_or(Error()).message});
  if (const auto* usage = event.as<UsageReported>()) send_usage(outlet, session, *usage);
  if (const auto* todo = event.as<TodoUpdated>()) send_plan(outlet, session, *todo);
  if (session.parent != nullptr) return;
  if (const auto* changes = event.as<SessionUpdated>()) send_changes(outlet, options, session, *changes);
}

void send_notice(Outlet& outlet, const Session& session, const Notice& notice) {
  if (outlet.phase() != Outlet::Phase::live) return;
  if (outlet.capabilities().notices) {
    outlet.send(session, "notice", [&](JsonWriter& out) {
      out.member("severity", notice.severity);
      out.member("title", outlet.labelled(session, notice.text));
    });
  } else if (!outlet.is_folded(session) && notice.severity != Severity::info) {
    // As a thought, so that it is seen and yet is no part of the answer.
    outlet.send(session, "agent_thought_chunk", [&](JsonWriter& out) {
      out.member("content", text_block(fmt::format("subagentd: {}\n", notice.text)));
      out.member("messageId", new_id("msg"));
    });
  }
}

}  // namespace subagentd::acp
