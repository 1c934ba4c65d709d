#pragma once

#include "cli/connection.hpp"
#include "protocol/messages/event.hpp"

namespace subagentd::cli::chat {

/// A connection to the daemon that is made again when it is needed. It follows one tree, and gives each of its stored
/// events once, across lags and lost connections. Its listeners must not use `call`.
class Link {
 public:
  struct Listeners {
    std::function<void(const protocol::Event&)> on_event;
    /// For a request that was sent with no one waiting for its reply.
    std::function<void(const Error&)> on_refusal;
  };

  Link(Host& host, CommonOptions options, Listeners listeners)
      : host_(host), options_(std::move(options)), listeners_(std::move(listeners)) {}

  /// Starts a daemon if there is none.
  Result<Connection*> connect();
  void connect_if_daemon_runs();
  bool is_connected() const { return connection_ != nullptr; }
  /// -1 while there is no connection.
  int descriptor() const { return connection_ ? connection_->descriptor() : -1; }
  /// Call it when there is something to read. False if the daemon has gone.
  bool receive();

  /// Gives the tree's events from the first.
  Result<void> follow(const std::string& session_id);
  void stop_following();
  /// Whether what the events have said so far is still so.
  bool is_current() const { return is_connected() && last_seq_ >= stored_seq_; }

  template <class Method>
  Result<typename Method::Reply> call(const Method& params) {
    return connect().and_then([&](Connection* connection) { return connection->call(params); });
  }

  /// `then` is not called if the connection is lost first.
  template <class Method>
  void send(const Method& params, std::function<void(const Result<typename Method::Reply>&)> then) {
    if (!connection_) return;
    awaited_[connection_->send(params)] = [then = std::move(then)](const Result<Json>& outcome) {
      then(outcome.and_then([](Json reply) { return decode<typename Method::Reply>(reply, UnknownFields::ignore); }));
    };
  }

 private:
  Result<void> subscribe();
  void take(const rpc::Envelope& message);

  Host& host_;
  CommonOptions options_;
  Listeners listeners_;
  std::unique_ptr<Connection> connection_;
  std::map<std::string, std::function<void(const Result<Json>&)>> awaited_;
  std::string followed_;
  std::int64_t last_seq_ = 0;
  std::int64_t stored_seq_ = 0;  ///< When we subscribed.
};

}  // namespace subagentd::cli::chat
