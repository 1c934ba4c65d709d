#pragma once

#include "server/daemon.hpp"
#include "server/peer.hpp"

namespace subagentd {

/// The native methods, for one connection. It translates and decides nothing.
class NativeMethods {
 public:
  NativeMethods(Daemon& daemon, Peer& peer, Client& client);
  NativeMethods(const NativeMethods&) = delete;
  NativeMethods& operator=(const NativeMethods&) = delete;
  ~NativeMethods();

  Task<Result<RawJson>> handle(Request& request);

 private:
  class Handlers;
  std::unique_ptr<Handlers> handlers_;
};

}  // namespace subagentd
