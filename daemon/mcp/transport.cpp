#include "mcp/transport.hpp"

#include "base/event_parser.hpp"

namespace subagentd::mcp {

Task<Result<JsonDocument>> Transport::parse(std::string_view message) {
  constexpr std::size_t most_on_loop = 64 << 10;
  if (message.size() > max_message_bytes) co_return failure(oversized());
  const auto job = [&] {
    return EventParser().parse(message).map_error([](const Error& error) {
      return Error{error.code, "It sent a message that cannot be read. " + error.message};
    });
  };
  if (message.size() <= most_on_loop) co_return job();
  co_return co_await loop::offload(job);
}

Error Transport::oversized() {
  return {ErrorCode::too_large, fmt::format("It sent a message of over {} MiB.", max_message_bytes >> 20)};
}

}  // namespace subagentd::mcp
