#pragma once

#include <string>
#include <string_view>

#include "base/sync.hpp"
#include "platform/fd.hpp"

/// Unix stream sockets. There is no other kind of listener.
namespace subagentd {

/// One end of a connection, on the loop.
class Socket {
 public:
  explicit Socket(Fd fd) : fd_(std::move(fd)), watch_(fd_.get()) {}

  /// Empty once the peer sends no more, or when stopped. Valid until the caller next awaits anything.
  Task<std::string_view> read(std::stop_token stop);
  /// How many bytes were taken without waiting; nothing if the peer has gone.
  std::optional<std::size_t> write(std::string_view bytes);

  Task<> writable(std::stop_token stop);
  /// Waits until the peer no longer reads either.
  Task<> hung_up(std::stop_token stop);

 private:
  Fd fd_;
  loop::Watch watch_;
};

/// Takes connections from the user's own processes, and removes its path when destroyed.
class Listener {
 public:
  /// Replaces a socket that is at `path`, so hold the lock that makes this the only daemon.
  static Result<std::unique_ptr<Listener>> open(const std::string& path);

  Listener(Fd fd, std::string path) : fd_(std::move(fd)), path_(std::move(path)), watch_(fd_.get()) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// Empty when stopped.
  Task<Fd> accept(std::stop_token stop);

 private:
  Fd fd_;
  std::string path_;
  loop::Watch watch_;
};

/// A blocking connection. Fails with `not_found` if nothing listens there.
Result<Fd> connect_to(const std::string& path);

Result<std::pair<Fd, Fd>> connected_pair();

/// Waits for one readiness of any descriptor.
Task<> until(loop::Watch& watch, loop::Ready ready, std::stop_token stop);

}  // namespace subagentd
