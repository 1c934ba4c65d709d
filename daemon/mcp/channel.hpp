#pragma once

#include "mcp/caller.hpp"
#include "mcp/transport.hpp"
#include "protocol/json/writer.hpp"

namespace subagentd::mcp {

struct Request {
  std::string_view method;
  std::map<std::string, RawJson> params;
  std::chrono::seconds time_limit{};  ///< It begins again after each question to the user.
  std::vector<std::string> headers;
  Caller* caller = nullptr;  ///< For a tool call.
};

/// A server's answer, which may be an error. Its parts view its document.
struct Response {
  JsonDocument document;
  Json result;
  Json error;

  /// Makes a failure of an error.
  static Result<Response> successful(Result<Response> response);
};

Failure no_answer_within(std::chrono::seconds time_limit);

/// What we say of ourselves: in the handshake, or with each request where there is none.
RawJson client_info();
RawJson client_capabilities();

/// JSON-RPC with one server: any number of requests at once, and the server's own requests and notifications.
/// Await `close` before destroying it.
class Channel final : Transport::Receiver {
 public:
  static Result<std::unique_ptr<Channel>> open(const Launch& launch, HttpClient& http);

  /// Fails with `limit_reached` at the time limit, and with `cancelled` when stopped.
  Task<Result<Response>> request(Request request, std::stop_token stop);

  /// The version of what is sent from now on.
  void speak(std::string_view version) { version_ = version; }
  const std::string& version() const { return version_; }
  bool is_stateless() const { return version_ == stateless_version; }
  /// Ends a handshake.
  Task<Result<void>> begin_session(std::stop_token stop);

  /// False once the process has exited, or the server has forgotten us.
  bool is_open() const { return !lost_ && !forgotten_; }
  /// Whether the server has said that its tools have changed, or we may have missed that, since this was last called.
  bool take_tools_changed() { return std::exchange(tools_changed_, false); }

  /// Lets the requests that are under way end first.
  Task<> close();

 private:
  struct Pending;

  void receive(const JsonDocument& message, std::optional<std::int64_t> request) override;
  void miss_news() override { tools_changed_ = true; }
  void lose(Error cause) override;

  Outgoing outgoing(Request& request, std::int64_t id) const;
  Result<Response> outcome_of(Pending& pending, const Result<void>& sent, std::int64_t id);
  void dispatch(const JsonDocument& document, Json message, std::optional<std::int64_t> request);
  void serve(const JsonDocument& document, Json message, std::optional<std::int64_t> request);
  Task<> elicit(Pending& call, JsonDocument document, Json message, std::optional<std::int64_t> request);
  Pending* find(std::optional<std::int64_t> id) const;
  /// Sends what needs no answer, without waiting.
  void post(std::string text, std::string_view method = {});
  Task<> deliver(Outgoing message);

  std::unique_ptr<Transport> transport_;
  std::string version_;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, Pending*> pending_;
  std::multimap<std::string, NestedStop*> forms_;  ///< By the server's id. Null once it has withdrawn one.
  Signal settled_;
  std::optional<Error> lost_;
  bool forgotten_ = false;
  bool tools_changed_ = false;
  bool closing_ = false;
  std::stop_source parted_;
  TaskGroup posts_;
};

}  // namespace subagentd::mcp
