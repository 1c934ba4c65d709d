#include "protocol/messages/event.hpp"

#include "protocol/json/codec.hpp"

namespace subagentd::protocol {
namespace {

template <class... Bodies>
bool read_body(JsonReader& reader, Json json, std::variant<Bodies...>& body) {
  const auto type = json["type"].string();
  return ((type == Bodies::type && (reader.read(json, body.template emplace<Bodies>()), true)) || ...);
}

}  // namespace

Event::Event(std::string session, EventBody what) : body(std::move(what)) { session_id = std::move(session); }
Event::Event(const Event& other) = default;
Event::Event(Event&& other) noexcept = default;
Event& Event::operator=(const Event& other) = default;
Event& Event::operator=(Event&& other) noexcept = default;
Event::~Event() = default;

std::string_view Event::type() const {
  return std::visit([]<class Body>(const Body&) { return Body::type; }, body);
}

bool Event::is_stored() const {
  return std::visit([]<class Body>(const Body&) { return !requires { Body::live_only; }; }, body);
}

std::string Event::to_json() const {
  const auto write_members = [&](JsonWriter& out) {
    out.reserve(256);
    out.member("type", type());
    write_fields<EventHeader>(out, *this);
    std::visit([&](const auto& what) { write_fields(out, what); }, body);
  };
  return json_object(write_members).text;
}

Result<Event> Event::from_json(Json json) {
  Event event;
  JsonReader reader(UnknownFields::ignore);
  reader.read<EventHeader>(json, event);
  if (!read_body(reader, json, event.body)) {
    return failure(ErrorCode::not_found, "Unknown event type \"{}\".", json["type"].string());
  }
  if (const auto& error = reader.error()) return failure(*error);
  return event;
}

}  // namespace subagentd::protocol
