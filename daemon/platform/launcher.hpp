#pragma once

#include "base/environment.hpp"
#include "platform/locks.hpp"

/// One daemon for each socket, however many start at once. Two locks lie beside the socket: the daemon holds one for
/// its life, and a client holds the other while it starts a daemon. These calls block.
namespace subagentd::launcher {

/// Makes this process the only daemon of its socket for as long as it keeps the result.
Result<LockFile> become_daemon(const Environment& env);

/// Connects to the user's daemon, and starts it first if there is none.
Result<Fd> connect_or_start(const Environment& env);

}  // namespace subagentd::launcher
