#include "mcp/handshake.hpp"

#include <algorithm>

#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

/// The first is the one that we ask for.
constexpr auto session_versions = names("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");
/// Some older servers ignore what they do not know.
constexpr std::chrono::seconds probe_time_limit{2};
constexpr std::size_t max_instruction_bytes = 4 << 10;

bool lists_stateless(Json versions) {
  return std::ranges::any_of(versions.items(), [](Json each) { return each.string() == stateless_version; });
}

bool is_stateless(const Result<Response>& probe) {
  return probe && lists_stateless(probe->result["supportedVersions"]);
}

Task<Result<Response>> discover(Channel& channel, std::chrono::seconds time_limit, std::stop_token stop) {
  channel.speak(stateless_version);
  const Request request{"server/discover", {}, time_limit};
  auto response = co_await channel.request(request, stop);
  // The protocol has a client try again with a version that a refusal names.
  if (response && lists_stateless(response->error["data"]["supported"]))
    response = co_await channel.request(request, stop);
  co_return response;
}

Task<Result<Response>> initialize(Channel& channel, std::stop_token stop) {
  channel.speak("");
  Request request{"initialize",
                  {{"protocolVersion", encode(std::string(session_versions[0]))},
                   {"capabilities", client_capabilities()},
                   {"clientInfo", client_info()}},
                  start_time_limit};
  auto response = Response::successful(co_await channel.request(std::move(request), stop));
  if (!response) co_return response;
  const auto version = response->result["protocolVersion"].string();
  if (std::ranges::count(session_versions, version) == 0) {
    co_return failure(ErrorCode::io_failed, "It speaks version \"{}\" of the protocol, which is not known here.",
                      text::summary(version, 40));
  }
  channel.speak(version);
  const auto begun = co_await channel.begin_session(stop);
  if (!begun) co_return failure(begun.error());
  co_return response;
}

Task<Result<Response>> greet_in_either_era(Channel& channel, std::stop_token stop) {
  auto probe = co_await discover(channel, probe_time_limit, stop);
  if (is_stateless(probe)) co_return probe;
  auto greeting = co_await initialize(channel, stop);
  const bool was_slow = !probe && probe.error().code == ErrorCode::limit_reached;
  if (greeting || !was_slow || !channel.is_open()) co_return greeting;
  // It may be a stateless one that had not started yet.
  probe = co_await discover(channel, start_time_limit, stop);
  co_return is_stateless(probe) ? probe : greeting;
}

}  // namespace

Task<Result<Connection>> connect(Launch launch, HttpClient& http, std::stop_token stop) {
  // Some older servers exit at the probe, and are started again without it.
  for (auto* greet = &greet_in_either_era;; greet = &initialize) {
    auto channel = Channel::open(launch, http);
    if (!channel) co_return failure(channel.error());
    const auto greeting = co_await greet(**channel, stop);
    if (greeting) {
      const auto result = greeting->result;
      co_return Connection{std::move(*channel),
                           std::string(text::head(text::trim(result["instructions"].string()), max_instruction_bytes)),
                           result["capabilities"]["tools"].exists()};
    }
    const bool has_exited = !(*channel)->is_open();
    co_await (*channel)->close();
    if (!has_exited || greet == &initialize || stop.stop_requested()) co_return failure(greeting.error());
  }
}

}  // namespace subagentd::mcp
