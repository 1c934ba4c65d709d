#pragma once

#include "base/sync.hpp"
#include "mcp/launch.hpp"
#include "protocol/json/value.hpp"

namespace subagentd {
class HttpClient;
}

namespace subagentd::mcp {

/// The revision with no handshake and no sessions. All before it have both.
inline constexpr std::string_view stateless_version = "2026-07-28";
inline constexpr std::size_t max_message_bytes = 16 << 20;
/// How long a server has to take its leave.
inline constexpr std::chrono::seconds parting_time{1};

struct Outgoing {
  std::string text;
  std::string_view method;           ///< Empty for a response.
  std::optional<std::int64_t> id;    ///< Of a request.
  std::string version;               ///< Empty until it is agreed.
  std::vector<std::string> headers;  ///< Besides the usual ones.
};

/// Carries JSON-RPC messages to and from one server. Its errors are sentences about the server: "It exited...".
/// Await `close` before destroying it.
class Transport {
 public:
  class Receiver {
   public:
    /// `request` is the one whose stream it came on, where the transport can tell.
    virtual void receive(const JsonDocument& message, std::optional<std::int64_t> request) = 0;
    /// What the server sends of itself may be missed for a while.
    virtual void miss_news() = 0;
    /// Nothing more will come.
    virtual void lose(Error cause) = 0;

   protected:
    ~Receiver() = default;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// For a request, it may go on until `stop`: request that once the response has been received. It fails with
  /// `conflict` if the server has forgotten the session, and so has not acted on the message.
  virtual Task<Result<void>> send(Outgoing message, std::stop_token stop) = 0;
  /// A handshake has ended, so the server may now send messages of its own.
  virtual void begin_session(std::string_view /*version*/) {}
  virtual Task<> close() = 0;

 protected:
  /// Off the loop if it is long.
  static Task<Result<JsonDocument>> parse(std::string_view message);
  static Error oversized();
};

Result<std::unique_ptr<Transport>> start_process(const Launch& launch, Transport::Receiver& receiver);
std::unique_ptr<Transport> reach_url(const Launch& launch, HttpClient& http, Transport::Receiver& receiver);

}  // namespace subagentd::mcp
