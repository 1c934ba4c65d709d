// The same messages come out however the bytes are split, and whatever is JSON can be written and read again.

#include "protocol/rpc/framing.hpp"

#include "fuzz.hpp"
#include "protocol/messages/event.hpp"
#include "protocol/rpc/jsonrpc.hpp"

using namespace subagentd;

namespace {

std::vector<std::string> messages_in(std::string_view bytes, std::size_t piece_size) {
  rpc::FrameReader reader(bytes.size() + 1);
  std::vector<std::string> messages;
  const auto drain = [&] {
    while (const auto next = reader.next()) {
      if (*next) messages.emplace_back(**next);
    }
  };
  for (const auto piece : pieces_of(bytes, piece_size)) {
    reader.feed(piece);
    drain();
  }
  reader.finish();
  drain();
  return messages;
}

}  // namespace

void fuzz(FuzzedDataProvider& input) {
  const auto piece_size = input.ConsumeIntegralInRange<std::size_t>(1, 64);
  const auto bytes = input.ConsumeRemainingBytesAsString();
  const auto messages = messages_in(bytes, piece_size);
  require(messages == messages_in(bytes, bytes.size() + 1));
  for (const auto& message : messages) {
    const auto document = JsonDocument::parse(message);
    if (!document) continue;
    require(JsonDocument::parse(document->root().dump()).has_value());
    const auto envelope = rpc::read_envelope(document->root());
    const auto event =
        envelope.and_then([](const rpc::Envelope& read) { return protocol::Event::from_json(read.params); });
    if (event) require(JsonDocument::parse(event->to_json(), JsonDocument::Source::ours).has_value());
  }
}
