#pragma once

#include "server/acp/view.hpp"

namespace subagentd::acp {

/// The sessions that one connection has open. Await `close_all` before destroying it.
class OpenViews {
 public:
  OpenViews(Engine& engine, Peer& peer) : engine_(engine), peer_(peer) {}

  /// Takes the place of any earlier view of that tree.
  Task<Result<std::shared_ptr<View>>> open(SessionHandle root, Environment env, Capabilities capabilities,
                                           View::History history);
  Task<> close(std::string root_id);
  Task<> close_all();

  /// A root or a child, in any open tree.
  Result<SessionHandle> session(const std::string& session_id) const;
  /// Refuses a child: ACP lets a client do nothing to one but cancel it.
  Result<std::shared_ptr<View>> of_root(const std::string& session_id) const;

 private:
  Engine& engine_;
  Peer& peer_;
  std::map<std::string, std::shared_ptr<View>> views_;
};

Failure not_a_root(const SessionHandle& child);

}  // namespace subagentd::acp
