// Each dialect reads the same reply, or none, however the bytes are split.

#include "fuzz.hpp"
#include "model/reply_reader.hpp"
#include "model/silent_listener.hpp"

using namespace subagentd;

namespace {

std::string reply_in(Api api, std::string_view bytes, std::size_t piece_size) {
  const Model model{{.api = api}};
  const Environment env;
  const ModelRequest request{.env = env};
  const Sending sending(request, model, {});
  SilentListener nobody;
  ReplyReader reader(sending, nobody);
  auto pieces = pieces_of(bytes, piece_size);
  pieces.emplace_back();
  for (const auto piece : pieces) {
    if (!reader.feed(piece)) return "failed";
  }
  if (reader.progress() < ReplyDecoder::Progress::whole) return "unfinished";
  const auto reply = reader.take();
  if (!reply) return "refused";
  require(reply->usage.input_tokens >= 0 && reply->usage.output_tokens >= 0 && reply->usage.cached_tokens >= 0);
  if (reply->provider_data)
    require(JsonDocument::parse(reply->provider_data->data.text, JsonDocument::Source::ours).has_value());
  auto all = fmt::format("{} {} {}", reply->text, reply->reasoning, reply->usage.input_tokens);
  for (const auto& call : reply->calls) all += call.tool + call.arguments;
  return all;
}

}  // namespace

void fuzz(FuzzedDataProvider& input) {
  const auto piece_size = input.ConsumeIntegralInRange<std::size_t>(1, 64);
  const auto bytes = input.ConsumeRemainingBytesAsString();
  for (const auto api : {Api::openai_chat, Api::openai_responses, Api::anthropic, Api::ollama})
    require(reply_in(api, bytes, piece_size) == reply_in(api, bytes, bytes.size() + 1));
}
