#include "protocol/rpc/jsonrpc.hpp"

#include "protocol/json/codec.hpp"

namespace subagentd::rpc {
namespace {

bool is_valid_id(Json id) { return id.is_null() || id.is(Json::Kind::string) || id.is(Json::Kind::number); }

Result<Json> outcome_of(Json response) {
  if (response["error"].is_null()) return response["result"];
  auto error = decode<Error>(response["error"], UnknownFields::ignore);
  return failure(error ? *error : error.error());
}

std::string envelope(std::size_t payload_bytes, auto&& write_members) {
  JsonWriter out;
  out.reserve(payload_bytes + 96);
  out.object([&] {
    out.member("jsonrpc", "2.0");
    write_members(out);
  });
  return out.take();
}

void raw_member(JsonWriter& out, std::string_view name, std::string_view json) {
  out.key(name);
  out.raw(json);
}

}  // namespace

Result<Envelope> read_envelope(Json message) {
  const auto invalid = [](std::string_view why) { return failure(ErrorCode::invalid_request, "{}", why); };
  if (!message.is(Json::Kind::object)) return invalid("A message must be a JSON object.");
  if (message["jsonrpc"].string() != "2.0") return invalid(R"(A message must have "jsonrpc": "2.0".)");
  if (!is_valid_id(message["id"])) return invalid(R"("id" must be a string or a number.)");

  Envelope read;
  if (message["id"].exists()) read.id = message["id"].dump();
  if (message["method"].is(Json::Kind::string)) {
    read.method = message["method"].string();
    read.params = message["params"];
  } else if (read.id && !message["method"].exists() && (message["result"].exists() || message["error"].exists())) {
    read.outcome = outcome_of(message);
  } else {
    return invalid(R"(A request must have a "method" that is a string.)");
  }
  return read;
}

std::string id_or_null(Json message) { return is_valid_id(message["id"]) ? message["id"].dump() : Json().dump(); }

std::string request(std::string_view id, std::string_view method, std::string_view params) {
  return envelope(params.size(), [&](JsonWriter& out) {
    raw_member(out, "id", id);
    out.member("method", method);
    raw_member(out, "params", params);
  });
}

std::string notification(std::string_view method, std::string_view params) {
  return envelope(params.size(), [&](JsonWriter& out) {
    out.member("method", method);
    raw_member(out, "params", params);
  });
}

std::string response(std::string_view id, const Result<RawJson>& outcome) {
  return envelope(outcome ? outcome->text.size() : 0, [&](JsonWriter& out) {
    raw_member(out, "id", id);
    if (outcome) {
      out.member("result", *outcome);
    } else {
      out.member("error", outcome.error());
    }
  });
}

}  // namespace subagentd::rpc
