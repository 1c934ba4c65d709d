#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/sync.hpp"
#include "protocol/error.hpp"

namespace subagentd {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;
  std::optional<std::string> body;  ///< Makes it a POST.
  std::chrono::milliseconds idle_limit = std::chrono::minutes(2);
  std::optional<Environment> env;  ///< Whose proxy and certificate variables apply. If absent, nobody's.
  std::string method;              ///< If it is not GET or POST.
  /// A numeric address to connect to, IPv6 in brackets, so that the name is not looked up again once it was judged.
  std::string address;
  std::string socket;  ///< A Unix socket to connect to instead.
  bool accept_compressed = false;
  /// Once the body, unpacked, is longer, reading fails with `too_large`. What came before that is read first.
  std::size_t max_body_bytes = 256 << 20;
};

/// A response as it arrives. Destroying it ends the transfer.
class HttpResponse {
 public:
  HttpResponse() = default;
  HttpResponse(const HttpResponse&) = delete;
  HttpResponse& operator=(const HttpResponse&) = delete;
  virtual ~HttpResponse() = default;

  /// The next bytes of the body; empty at its end. An error's message is only the cause, such as "Connection refused".
  virtual Task<Result<std::string>> read(std::stop_token stop) = 0;
  /// The rest of the body, or its first `max_bytes`.
  Task<Result<std::string>> read_all(std::size_t max_bytes, std::stop_token stop);

  /// 0 until the headers have come, which is before the first read returns.
  virtual int status() const = 0;
  virtual std::string header(const char* name) const = 0;
  virtual void set_idle_limit(std::chrono::milliseconds limit) = 0;
};

/// libcurl's multi interface on the loop. Connections are kept and reused. Redirects are not followed, so a key goes
/// only where it was sent. It must outlive its responses.
class HttpClient {
 public:
  HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  std::unique_ptr<HttpResponse> send(HttpRequest request);

  /// How many connections may be open, kept ones included. It follows from the limit on open files.
  static std::size_t max_connections();

  class Multi;

 private:
  std::unique_ptr<Multi> multi_;  ///< Made at the first request: starting TLS takes milliseconds.
};

/// The scheme, host and port of a URL: what is safe to show of one that may hold a password or a key.
Result<std::string> origin_of(const std::string& url);

}  // namespace subagentd
