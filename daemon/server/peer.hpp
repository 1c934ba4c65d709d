#pragma once

#include <map>

#include "protocol/rpc/jsonrpc.hpp"
#include "server/channel.hpp"

namespace subagentd {

/// One request or notification, while it is being answered.
struct Request {
  std::string_view method;
  Json params;
  /// Stops when the client cancels the request or goes away.
  NestedStop stop;
  bool cancelled = false;  ///< It was the former.
  /// Runs once the reply has been sent. The connection stays open for it.
  std::optional<Task<>> afterwards;
};

/// JSON-RPC with one client, in either dialect. Requests start in the order sent and run side by side. A bad message
/// gets an error, and the connection goes on.
class Peer {
 public:
  using Handler = std::function<Task<Result<RawJson>>(Request&)>;

  Peer(Fd fd, Handler handler);

  /// Ends when the client has sent its last message and has had every reply, or has gone.
  Task<> serve();
  /// Takes no more messages. `serve` ends once the open ones are answered.
  void stop_reading() { reading_.request_stop(); }
  /// Stops the open ones from waiting. The work that they began goes on.
  void abandon_requests();
  /// Gives up on the client altogether.
  void close();

  void notify(std::string_view method, std::string_view params) { channel_.send(rpc::notification(method, params)); }
  void cancel_request(const std::string& id);

  struct Response {
    JsonDocument document;
    Json result;
  };
  /// Asks the client. Fails with `cancelled` when stopped, after sending ACP's $/cancel_request, and with
  /// `io_failed` if the client can send no answer.
  Task<Result<Response>> request(std::string_view method, RawJson params, std::stop_token stop);

  Channel& channel() { return channel_; }

 private:
  struct Answer {
    std::optional<std::string> reply;
    std::optional<Task<>> afterwards;
  };
  struct Awaited {
    std::optional<Result<Response>> response;
    Signal arrived;
  };

  Task<> answer_all(JsonDocument document);
  Task<> answer(const JsonDocument& document, Json message, Answer& answer);
  Task<Result<RawJson>> call_handler(Request& request);
  void take_response(const JsonDocument& document, const rpc::Envelope& envelope);
  void send_fault(const Error& error) { channel_.send(rpc::response(rpc::null_id, failure(error))); }

  Channel channel_;
  Handler handler_;
  std::stop_source reading_;
  std::multimap<std::string, Request*> open_requests_;
  std::map<std::string, Awaited*> awaited_;
  std::int64_t last_id_ = 0;
};

}  // namespace subagentd
