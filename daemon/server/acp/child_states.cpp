#include "server/acp/child_states.hpp"

namespace subagentd::acp {

using namespace protocol;

void ChildStates::follow(const Session& session, const Event& event) {
  if (session.parent == nullptr || outlet_.is_folded(session)) return;
  auto& state = states_[&session];
  if (event.as<TurnStarted>() != nullptr) {
    state = {};
  } else if (const auto* finished = event.as<TurnFinished>()) {
    const auto reason = stop_reason(finished->result);
    state = {.stop_reason = reason.value_or("error"), .error = reason ? std::nullopt : finished->result.error};
  } else if (ask_opened_by(event)) {
    ++state.open_asks;
  } else if (ask_settled_by(event)) {
    --state.open_asks;
  } else {
    return;
  }
  send(session, state);
}

void ChildStates::send_current() {
  for (const auto& [child, state] : states_) {
    if (!state.stop_reason || outlet_.is_announced(*child)) send(*child, state);
  }
}

void ChildStates::send(const Session& child, const State& state) {
  const std::string_view if_busy = state.open_asks > 0 ? "requires_action" : "running";
  outlet_.announce(child);
  outlet_.send(*child.parent, "subagent_update", [&](JsonWriter& out) {
    out.member("sessionId", child.id);
    out.object("capabilities", [&] { out.member("cancel", Empty()); });
    out.object("state", [&] {
      out.member("state", state.stop_reason ? "idle" : if_busy);
      out.member("stopReason", state.stop_reason);
      if (state.error) out.member("error", acp_error(*state.error));
    });
  });
}

}  // namespace subagentd::acp
