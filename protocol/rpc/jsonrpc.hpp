#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/error.hpp"
#include "protocol/json/value.hpp"
#include "protocol/json/writer.hpp"

/// The JSON-RPC 2.0 envelope. An id is kept as JSON text, so that it goes back exactly as it came.
namespace subagentd::rpc {

inline constexpr std::string_view null_id = "null";

/// A request, a notification (no id) or a response (no method). It views the document that it was read from.
struct Envelope {
  std::optional<std::string> id;
  std::optional<std::string_view> method;
  Json params;
  Result<Json> outcome;
};

Result<Envelope> read_envelope(Json message);

/// The id to answer with when `read_envelope` has refused a message.
std::string id_or_null(Json message);

std::string request(std::string_view id, std::string_view method, std::string_view params);
std::string notification(std::string_view method, std::string_view params);
std::string response(std::string_view id, const Result<RawJson>& outcome);

}  // namespace subagentd::rpc
