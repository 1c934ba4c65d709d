#pragma once

#include "mcp/handshake.hpp"
#include "mcp/tool_call.hpp"

namespace subagentd::mcp {

/// One server in one workspace, through all its starts and crashes. It is started when it is needed and is not
/// running, once for all who need it then. The Pool owns it.
class Server {
 public:
  Server(Launch launch, HttpClient& http) : launch_(std::move(launch)), http_(http) {}

  /// Waits no longer than the definition says, counted from when the start began. Then it fails with `overloaded`,
  /// and the start goes on.
  Task<Result<std::shared_ptr<const Offer>>> offer(std::stop_token stop);
  /// The next `offer` asks the server, and so shows whether it still answers. One that does not is ended.
  void doubt_offer() { is_doubted_ = true; }

  /// A call that may have reached the server is never sent again.
  Task<Result<Response>> call(const ToolCall& call, std::stop_token stop);

  const Launch& launch() const { return launch_; }
  const McpDefinition& definition() const { return launch_.definition; }

 private:
  friend class Pool;

  bool is_running() const { return connection_ && connection_->channel->is_open(); }
  bool is_refresh_due();
  void begin_refresh();
  Task<> refresh();
  Task<Result<Offer>> connect_and_list(std::stop_token stop);
  void disconnect();
  /// Until it is told to end, and has.
  Task<> live();

  Launch launch_;
  HttpClient& http_;
  std::optional<Connection> connection_;
  Result<std::shared_ptr<const Offer>> offer_;  ///< Null before the first.
  bool is_doubted_ = true;
  bool is_refreshing_ = false;
  bool failed_slowly_ = false;  ///< No one waits for it again until it has worked.
  bool is_overdue_ = false;
  loop::Timer patience_;
  Signal changed_;
  std::stop_source end_;
  TaskGroup tasks_;
};

}  // namespace subagentd::mcp
