#pragma once

#include <fmt/format.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace subagentd {

/// Stable on the wire: never renumber. docs/protocol.md lists them.
enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal = -32603,
  cancelled = -32800,

  not_found = 1001,
  too_large = 1002,
  overloaded = 1003,
  bad_workspace = 1004,
  bad_settings = 1005,
  no_model = 1006,
  session_locked = 1007,
  store_failed = 1008,
  limit_reached = 1009,
  conflict = 1010,
  io_failed = 1011,
  shutting_down = 1012,
  denied = 1013,
  token_limit = 1014,
  bad_output = 1015,

  provider_unreachable = 1101,
  provider_unauthorised = 1102,
  provider_refused = 1103,
  provider_failed = 1104,
  content_filtered = 1105,
  context_overflow = 1106,
};

/// An expected failure. The message names the cause and, where there is one, the cure: people and models read it.
struct Error {
  ErrorCode code = ErrorCode::internal;
  std::string message;

  static void fields(auto& self, auto&& field) {
    field("code", self.code);
    field("message", self.message);
  }
};

template <class T>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

inline Failure failure(Error error) { return Failure(std::move(error)); }

template <class... Args>
Failure failure(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  return Failure(Error{code, fmt::format(message, std::forward<Args>(args)...)});
}

}  // namespace subagentd
