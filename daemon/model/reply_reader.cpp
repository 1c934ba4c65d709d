#include "model/reply_reader.hpp"

#include "model/prices.hpp"

namespace subagentd {
namespace {

using Progress = ReplyDecoder::Progress;

constexpr std::size_t max_opening_bytes = 4 << 10;
constexpr std::size_t max_event_bytes = 16 << 20;
constexpr std::size_t max_calls_in_reply = 10'000;

bool is_error(Json event) {
  return !event["error"].is_null() || !event["response"]["error"].is_null() || !event["error_code"].is_null() ||
         event["type"].string() == "error" || event["object"].string() == "error";
}

bool is_empty(const ModelReply& reply) { return reply.text.empty() && reply.reasoning.empty() && reply.calls.empty(); }

std::optional<double> cost_of(const ModelReply& reply, const Model& model) {
  // Others that report a cost do not say in what unit.
  if (reply.usage.cost_usd && model.reports_cost() && !model.set_facts.price) return reply.usage.cost_usd;
  const auto price = model.facts().price;
  return price && reply.usage.tokens() > 0 ? std::optional(cost_usd(reply, *price)) : std::nullopt;
}

}  // namespace

ReplyReader::ReplyReader(const Sending& sending, ReplyListener& listener)
    : sending_(sending),
      diagnosis_(sending.model),
      events_(dialect_of(sending.model.provider.api).framing),
      decoder_(dialect_of(sending.model.provider.api).decoder(listener)) {}

tl::expected<void, Setback> ReplyReader::feed(std::string_view bytes) {
  if (!has_events_) opening_.append(bytes.substr(0, max_opening_bytes - opening_.size()));
  bytes.empty() ? events_.finish() : events_.feed(bytes);
  while (const auto data = events_.next()) {
    if (auto read = read_event(*data); !read) return read;
  }
  if (events_.pending_bytes() <= max_event_bytes) return {};
  return diagnosis_.broken({ErrorCode::too_large, fmt::format("One event is over {} MiB.", max_event_bytes >> 20)});
}

tl::expected<void, Setback> ReplyReader::read_event(std::string_view data) {
  const bool is_done = data.starts_with("[DONE]");
  if (is_done && sending_.model.provider.api == Api::openai_chat) decoder_->advance(Progress::closed);
  if (is_done || data.empty() || progress() == Progress::closed) return {};
  const auto event = parser_.parse(data);
  if (!event && !has_events_ && data.starts_with('<')) return diagnosis_.not_a_stream(opening_);
  if (!event) return diagnosis_.broken(event.error());
  has_events_ = true;
  if (is_error(event->root())) return diagnosis_.reported(data);
  if (auto read = decoder_->on_event(event->root()); !read) return diagnosis_.broken(read.error());
  if (decoder_->reply().calls.size() <= max_calls_in_reply) return {};
  return diagnosis_.broken({ErrorCode::too_large, fmt::format("It has over {} tool calls.", max_calls_in_reply)});
}

Attempt ReplyReader::take() {
  auto& reply = decoder_->reply();
  if (reply.end == ModelReply::End::output_limit && is_empty(reply)) {
    return diagnosis_.broken({ErrorCode::provider_failed, "It was cut off before it had said anything."});
  }
  if (reply.end == ModelReply::End::filtered) reply.calls.clear();
  for (auto& call : reply.calls) {
    if (call.arguments.empty() && reply.end == ModelReply::End::finished) call.arguments = "{}";
  }
  reply.provider_data = sending_.envelope(decoder_->kept());
  reply.usage.cost_usd = cost_of(reply, sending_.model);
  return std::move(reply);
}

Diagnosis::Verdict ReplyReader::unfinished(std::string_view content_type) const {
  if (has_events_ || content_type.starts_with("text/event-stream")) {
    return diagnosis_.broken({ErrorCode::provider_failed, "The stream ended before the reply did."});
  }
  const auto body = JsonDocument::parse(opening_);
  return body && is_error(body->root()) ? diagnosis_.reported(opening_) : diagnosis_.not_a_stream(opening_);
}

}  // namespace subagentd
