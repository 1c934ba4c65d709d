#pragma once

#include "engine/engine.hpp"
#include "protocol/messages/daemon_methods.hpp"
#include "server/peer.hpp"

namespace subagentd {

class History;

/// The server, as one connection sees it.
class Daemon {
 public:
  virtual Engine& engine() = 0;
  virtual History& history() = 0;
  virtual protocol::GetStatus::Reply status() const = 0;
  virtual void request_stop() = 0;

  /// The `env` that a tree was created with, for its prompts that bring none. In memory only.
  virtual void remember_env(const std::string& root_id, const Environment& env) = 0;
  virtual const Environment* remembered_env(const std::string& root_id) const = 0;

 protected:
  ~Daemon() = default;
};

/// Who is at the other end of a connection. Until it says, it is taken to be like the daemon itself.
struct Client {
  Environment env;
  std::string cwd;
  protocol::Dialect dialect = protocol::Dialect::native;
};

/// Waits for a turn that `request` began. Cancelling the request cancels the turn; losing the client does not.
inline Task<Result<protocol::TurnResult>> wait_or_cancel(SessionHandle handle, std::string turn_id, Request& request) {
  auto result = co_await Engine::wait(handle, turn_id, request.stop.token());
  if (result || !request.cancelled) co_return result;
  co_await Engine::cancel(handle);
  co_return co_await Engine::wait(handle, turn_id, std::stop_token());
}

}  // namespace subagentd
