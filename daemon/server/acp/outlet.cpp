#include "server/acp/outlet.hpp"

#include "protocol/text.hpp"

namespace subagentd::acp {

std::string Outlet::labelled(const Session& session, std::string_view title) const {
  if (!is_folded(session)) return std::string(title);
  const auto path = session.agent_path();
  return fmt::format("{}: {}", text::join(std::vector<std::string_view>(path.begin(), path.end()), " › "), title);
}

void Outlet::send(const Session& session, std::string_view kind, const Members& write_members) {
  if (phase_ == Phase::hidden) return;
  announce(session);
  const auto params = json_object([&](JsonWriter& out) {
    out.reserve(256);
    out.member("sessionId", shown_in(session).id);
    out.object("update", [&] {
      out.member("sessionUpdate", kind);
      write_members(out);
    });
  });
  peer_.notify("session/update", params.text);
}

void Outlet::announce(const Session& session) {
  if (phase_ == Phase::hidden || session.parent == nullptr || is_folded(session)) return;
  if (!announced_.insert(&session).second) return;
  send(*session.parent, "subagent_update", [&](JsonWriter& out) {
    out.member("sessionId", session.id);
    out.member("title", session.info.agent);
    out.member("description", session.info.title);
  });
}

}  // namespace subagentd::acp
