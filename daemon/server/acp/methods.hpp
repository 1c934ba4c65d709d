#pragma once

#include "server/daemon.hpp"
#include "server/peer.hpp"

namespace subagentd::acp {

/// The Agent Client Protocol, version 1, for one connection: a view on the same engine and log as the native methods.
class Methods {
 public:
  Methods(Engine& engine, History& history, Peer& peer, const Client& client);
  Methods(const Methods&) = delete;
  Methods& operator=(const Methods&) = delete;
  ~Methods();

  Task<Result<RawJson>> handle(Request& request);
  /// Await it once the peer has ended, before destroying this.
  Task<> finish();

 private:
  class Handlers;
  std::unique_ptr<Handlers> handlers_;
};

}  // namespace subagentd::acp
