#pragma once

#include <functional>
#include <memory>

#include "cli/commands.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/rpc/framing.hpp"
#include "protocol/rpc/jsonrpc.hpp"

namespace subagentd::cli {

/// A blocking JSON-RPC connection to the daemon.
class Connection {
 public:
  using Listener = std::function<void(const rpc::Envelope&)>;

  /// Connects and says who we are. A daemon of an older build is replaced first, if it is idle.
  static Result<std::unique_ptr<Connection>> open(Host& host, const CommonOptions& options,
                                                  Speaking speaking = Speaking::native);

  explicit Connection(int descriptor) : descriptor_(descriptor) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  int descriptor() const { return descriptor_; }

  /// It is told of each notification, and of each reply that `call` is not waiting for.
  void listen(Listener listener) { listener_ = std::move(listener); }
  /// Reads once, and tells the listener. Fails when the daemon has gone.
  Result<void> receive();

  /// Gives the request's id.
  std::string send(std::string_view method, std::string_view params);
  Result<JsonDocument> call(std::string_view method, std::string_view params);

  template <class Method>
  std::string send(const Method& params) {
    return send(Method::method, encode(params).text);
  }

  template <class Method>
  Result<typename Method::Reply> call(const Method& params) {
    return call(Method::method, encode(params).text).and_then([](const JsonDocument& reply) {
      return decode<typename Method::Reply>(reply.root()["result"], UnknownFields::ignore);
    });
  }

  void wait_until_closed();

 private:
  void take(const JsonDocument& message);

  int descriptor_;
  rpc::FrameReader frames_{SIZE_MAX / 2};
  std::vector<char> buffer_ = std::vector<char>(16 << 10);
  Listener listener_;
  std::int64_t last_id_ = 0;
  std::string awaited_id_;
  std::optional<Result<JsonDocument>> awaited_;
};

template <class Method>
Result<typename Method::Reply> call_once(Host& host, const CommonOptions& options, const Method& params) {
  return Connection::open(host, options).and_then([&](const auto& connection) { return connection->call(params); });
}

/// Prints a command's output.
Outcome succeed_with(std::string_view output);

}  // namespace subagentd::cli
