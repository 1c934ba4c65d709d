#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "base/environment.hpp"
#include "platform/fd.hpp"

/// The two ways to host the engine. Each runs the process's event loop on the calling thread, and returns when all
/// turns are stored and all connections closed.
namespace subagentd {

struct DaemonOptions {
  Environment env;
  /// Leaves after so long with no client and no running turn.
  std::optional<std::chrono::seconds> idle_exit;
  /// Whoever started it waits for its output to close, as the sign that it listens.
  bool close_output_when_ready = false;
};

/// Serves the socket until it is stopped by a request, a signal or idleness.
Result<void> serve_socket(const DaemonOptions& options);

/// A server for one connection, which ends with it. Opening it may fail; running it cannot.
class StandaloneServer {
 public:
  static Result<std::unique_ptr<StandaloneServer>> open(const Environment& env);

  StandaloneServer() = default;
  StandaloneServer(const StandaloneServer&) = delete;
  StandaloneServer& operator=(const StandaloneServer&) = delete;
  virtual ~StandaloneServer() = default;

  virtual void serve(Fd connection) = 0;
};

}  // namespace subagentd
