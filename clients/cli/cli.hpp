#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "protocol/error.hpp"
#include "protocol/messages/options.hpp"

/// The command line: a client like any other, which knows the protocol and nothing of the daemon's insides.
namespace subagentd::cli {

enum class Target : std::uint8_t {
  daemon,          ///< Started if there is none.
  running_daemon,  ///< Fails with `not_found` if there is none.
  standalone,      ///< A server inside this process, which ends with the connection.
};

struct ServeOptions {
  bool on_demand = false;
  std::optional<std::chrono::seconds> idle_exit;
};

/// What the program around the client provides.
class Host {
 public:
  /// Uses this socket instead of the usual one.
  virtual void use_socket(const std::string& path) = 0;
  /// A connected, blocking socket, which the caller closes.
  virtual Result<int> connect(Target target) = 0;
  virtual Result<void> serve(const ServeOptions& options) = 0;

  /// From the first call on, SIGINT, SIGTERM and SIGHUP only make this signalfd readable. Call it before `connect`.
  virtual int stop_signals() = 0;
  virtual const protocol::Variables& variables() const = 0;
  virtual std::int64_t built_ms() const = 0;

 protected:
  ~Host() = default;
};

/// Gives the exit code.
int run_command_line(std::span<char*> arguments, Host& host);

}  // namespace subagentd::cli
