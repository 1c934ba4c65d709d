#pragma once

#include <set>

#include "engine/tree.hpp"
#include "server/acp/wire.hpp"
#include "server/peer.hpp"

namespace subagentd::acp {

/// Sends one tree's session/update notifications, and knows under which ACP session each of ours is shown.
///
/// For a client with `subagents`, each child is a session of its own, announced before its first update. For any other,
/// a child is *folded*: it is one tool call on the root, and nothing that it says is sent as a message.
class Outlet {
 public:
  /// What the event in hand is to this client.
  enum class Phase : std::uint8_t {
    hidden,    ///< History that it did not ask for. It only tells us what is under way.
    replayed,  ///< History. What mattered only at the time is left out.
    live,
  };
  using Members = std::function<void(JsonWriter&)>;

  Outlet(Peer& peer, Tree& tree, Capabilities capabilities) : peer_(peer), tree_(tree), capabilities_(capabilities) {}

  Phase phase() const { return phase_; }
  void set_phase(Phase phase) { phase_ = phase; }
  const Capabilities& capabilities() const { return capabilities_; }

  bool is_folded(const Session& session) const { return session.parent != nullptr && !capabilities_.subagents; }
  bool is_announced(const Session& child) const { return announced_.contains(&child); }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a session is never a temporary.
  const Session& shown_in(const Session& session) const { return is_folded(session) ? tree_.root() : session; }
  /// A folded child's title comes after its agent's path.
  std::string labelled(const Session& session, std::string_view title) const;

  /// Sends an update to the ACP session in which `session` is shown.
  void send(const Session& session, std::string_view kind, const Members& write_members);
  /// Tells the client of a child that is a session of its own, once, and of its ancestors first.
  void announce(const Session& session);

 private:
  Peer& peer_;
  Tree& tree_;
  Capabilities capabilities_;
  Phase phase_ = Phase::live;
  std::set<const Session*> announced_;
};

}  // namespace subagentd::acp
