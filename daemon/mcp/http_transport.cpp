// Streamable HTTP: a POST for each message, answered with JSON or with a stream of events.

#include <algorithm>

#include "base/sse.hpp"
#include "mcp/headers.hpp"
#include "mcp/transport.hpp"
#include "platform/http.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

using namespace std::chrono_literals;

constexpr int max_redirects = 3;
constexpr int max_failed_resumptions = 3;
constexpr std::size_t longest_quote = 200;
constexpr std::size_t max_error_body_bytes = 64 << 10;
constexpr std::chrono::milliseconds usual_retry = 1s;
constexpr std::chrono::milliseconds shortest_retry = 100ms;
constexpr std::chrono::milliseconds longest_backoff = 1min;

/// A response whose headers have come.
struct Opened {
  std::unique_ptr<HttpResponse> response;
  std::string start;  ///< Of its body.

  bool is_success() const { return response->status() / 100 == 2; }
  bool is_stream() const {
    return is_success() && text::lower(response->header("Content-Type")).starts_with("text/event-stream");
  }
};

/// A server that restarts, or a proxy before it, fails so for a while.
bool may_pass(const Result<Opened>& opened) { return !opened || opened->response->status() / 100 == 5; }

/// Where a stream had got to, so that it can be taken up again.
struct Position {
  std::string last_id;
  std::chrono::milliseconds retry = usual_retry;
};

class HttpTransport final : public Transport {
 public:
  HttpTransport(const Launch& launch, HttpClient& http, Receiver& receiver)
      : url_(launch.url.value()),
        headers_(launch.headers),
        env_(launch.command.env),
        http_(http),
        receiver_(receiver) {}

  Task<Result<void>> send(Outgoing message, std::stop_token stop) override {
    const bool is_stateless = message.version == stateless_version;
    // Its only notification is a cancellation, and closing the stream has said that.
    if (is_stateless && !message.id) co_return Result<void>();
    auto request = request_for(message.version);
    request.headers.emplace_back("Content-Type: application/json");
    if (is_stateless) {
      request.headers.push_back(header_line("Mcp-Method", message.method));
      request.headers.insert(request.headers.end(), message.headers.begin(), message.headers.end());
    }
    request.body = std::move(message.text);

    auto opened = co_await open(std::move(request), stop);
    if (!opened) co_return failure(opened.error());
    if (!opened->is_success()) co_return co_await read_refusal(*opened, message.id, stop);
    if (message.method == "initialize") session_id_ = opened->response->header("Mcp-Session-Id");
    if (!message.id) co_return Result<void>();
    if (opened->is_stream()) co_return co_await follow(std::move(*opened), *message.id, stop);

    const auto rest = co_await opened->response->read_all(max_message_bytes + 1, stop);
    if (!rest) co_return unreachable(rest.error());
    const auto body = opened->start + *rest;
    const auto answer = co_await parse(body);
    if (!answer) co_return failure(answer.error());
    receiver_.receive(*answer, message.id);
    co_return unanswered_unless(stop);
  }

  void begin_session(std::string_view version) override {
    version_ = version;
    listening_.start(listen());
  }

  Task<> close() override {
    closed_.request_stop();
    co_await listening_.join();
    if (session_id_.empty()) co_return;
    auto request = request_for(version_);
    request.method = "DELETE";
    std::stop_source late;
    loop::Timer deadline;
    deadline.start(parting_time, [&] { late.request_stop(); });
    co_await open(std::move(request), late.get_token());
  }

 private:
  HttpRequest request_for(std::string_view version) const {
    // Each request has a time limit of its own, and the stream that we listen on may be silent.
    HttpRequest request{.headers = headers_, .idle_limit = 24h, .env = env_};
    request.headers.emplace_back("Accept: application/json, text/event-stream");
    if (!version.empty()) request.headers.push_back(header_line("MCP-Protocol-Version", version));
    if (!session_id_.empty()) request.headers.push_back(header_line("Mcp-Session-Id", session_id_));
    return request;
  }

  /// Follows a redirect only within the origin, as from /mcp to /mcp/, so that headers go nowhere else.
  Task<Result<Opened>> open(HttpRequest request, std::stop_token stop) {
    for (int redirects = 0;; ++redirects) {
      const auto asked = url_;
      request.url = asked.text;
      auto response = http_.send(request);
      auto start = co_await response->read(stop);
      // A stream that was cut before it had said anything has opened all the same.
      if (!start && (response->status() == 0 || stop.stop_requested())) co_return unreachable(start.error());
      if (response->status() != 307 && response->status() != 308)
        co_return Opened{std::move(response), start.value_or("")};
      auto next = asked.follow(response->header("Location"));
      if (!next || next->scheme != asked.scheme || next->authority() != asked.authority() || redirects == max_redirects)
        co_return failure(ErrorCode::io_failed, "It redirects elsewhere. Give that address as its `url`.");
      url_ = std::move(*next);
    }
  }

  Task<Result<void>> read_refusal(Opened& opened, std::optional<std::int64_t> request, std::stop_token stop) {
    const auto status = opened.response->status();
    if (status == 401 || status == 403) {
      co_return failure(ErrorCode::io_failed,
                        "It refuses us (status {}). Put a valid token in its `headers`: there is no OAuth sign-in.",
                        status);
    }
    const auto rest = co_await opened.response->read_all(max_error_body_bytes, stop);
    const auto body = opened.start + rest.value_or("");
    const auto answer = JsonDocument::parse(body);
    const bool was_read = answer && request && answer->root()["id"].integer() == request;
    // The protocol says 404. Servers that follow the SDK's examples say 400, without reading the request.
    if (!session_id_.empty() &&
        (status == 404 || (status == 400 && !was_read && text::contains(text::lower(body), "session"))))
      co_return failure(ErrorCode::conflict, "It has forgotten our session.");
    if (answer && answer->root()["error"]["code"].integer()) receiver_.receive(*answer, request);
    const bool may_be_old = status == 404 || status == 405;
    co_return failure(
        ErrorCode::io_failed, "It answered with status {}. {}", status,
        may_be_old ? "Check its `url`: the old HTTP+SSE transport is not spoken." : text::summary(body, longest_quote));
  }

  /// Reads a request's stream until its response has come. In a session, a stream that ends early is taken up again.
  Task<Result<void>> follow(Opened opened, std::int64_t request, std::stop_token stop) {
    Position position;
    for (;;) {
      auto read = co_await read_events(opened, request, position, stop);
      if (stop.stop_requested()) co_return Result<void>();
      if (!read && read.error().code != ErrorCode::provider_unreachable) co_return read;
      if (version_.empty() || position.last_id.empty()) break;
      auto reopened = co_await resume(position, stop);
      if (!reopened || !reopened->is_stream()) break;
      opened = std::move(*reopened);
    }
    co_return unanswered_unless(stop);
  }

  Task<Result<Opened>> resume(const Position& position, std::stop_token stop) {
    for (int failures = 0;; ++failures) {
      co_await sleep_for(position.retry * (1 << failures), stop);
      auto opened = co_await open(request_from(position), stop);
      if (!may_pass(opened) || failures == max_failed_resumptions) co_return opened;
    }
  }

  /// For what the server sends outside any request. It need not offer such a stream.
  Task<> listen() {
    const auto stop = closed_.get_token();
    Position position;
    for (auto backoff = usual_retry; !stop.stop_requested();) {
      auto opened = co_await open(request_from(position), stop);
      if (may_pass(opened)) {
        backoff = std::min(backoff * 2, longest_backoff);
      } else if (opened->is_stream()) {
        backoff = usual_retry;
        co_await read_events(*opened, std::nullopt, position, stop);
      } else {
        break;
      }
      receiver_.miss_news();
      co_await sleep_for(std::max(position.retry, backoff), stop);
    }
  }

  HttpRequest request_from(const Position& position) const {
    auto request = request_for(version_);
    if (!position.last_id.empty()) request.headers.push_back(header_line("Last-Event-ID", position.last_id));
    return request;
  }

  Task<Result<void>> read_events(Opened& opened, std::optional<std::int64_t> request, Position& position,
                                 std::stop_token stop) {
    SseReader events;
    for (Result<std::string> bytes = std::move(opened.start); !bytes->empty();) {
      events.feed(*bytes);
      while (const auto data = events.next()) {
        if (text::trim(*data).empty()) continue;
        const auto message = co_await parse(*data);
        if (!message) co_return failure(message.error());
        receiver_.receive(*message, request);
      }
      if (!events.last_id().empty()) position.last_id = events.last_id();
      position.retry = std::max(events.retry().value_or(position.retry), shortest_retry);
      if (events.pending_bytes() > max_message_bytes) co_return failure(oversized());
      bytes = co_await opened.response->read(stop);
      if (!bytes) co_return unreachable(bytes.error());
    }
    co_return Result<void>();
  }

  Failure unreachable(const Error& cause) const {
    return failure(cause.code, "The connection to {} failed: {}.", url_.authority(), cause.message);
  }

  static Result<void> unanswered_unless(const std::stop_token& answered) {
    if (answered.stop_requested()) return {};
    return failure(ErrorCode::io_failed, "It ended its reply without an answer.");
  }

  Url url_;
  std::vector<std::string> headers_;
  Environment env_;
  HttpClient& http_;
  Receiver& receiver_;
  std::string version_;  ///< Empty unless there was a handshake.
  std::string session_id_;
  std::stop_source closed_;
  TaskGroup listening_;
};

}  // namespace

std::unique_ptr<Transport> reach_url(const Launch& launch, HttpClient& http, Transport::Receiver& receiver) {
  return std::make_unique<HttpTransport>(launch, http, receiver);
}

}  // namespace subagentd::mcp
