#include "model/attempt.hpp"

#include "model/dialect.hpp"
#include "model/sse.hpp"

namespace subagentd {
namespace {

using std::chrono::milliseconds;
using Progress = ReplyDecoder::Progress;

constexpr std::size_t max_error_body_bytes = 16 << 10;
constexpr std::size_t max_event_bytes = 16 << 20;
/// After the last event, the response is read to its end only so that its connection can be used again.
constexpr milliseconds closing_patience{250};

const Dialect& dialect_of(Api api) {
  static const std::array<const Dialect*, names_of(Api{}).size()> dialects{&openai_chat};
  return *dialects.at(static_cast<std::size_t>(api));
}

Result<void> decode_events(SseReader& events, ReplyDecoder& decoder, std::size_t& event_count) {
  for (; const auto data = events.next(); ++event_count) {
    if (auto read = decoder.on_event(*data); !read) return read;
  }
  if (events.pending_bytes() > max_event_bytes) {
    return failure(ErrorCode::too_large, "One event is over {} MiB.", max_event_bytes >> 20);
  }
  return {};
}

}  // namespace

Task<Attempt> attempt(HttpClient& http, const ModelRequest& request, ReplyListener& listener, std::stop_token stop) {
  const Diagnosis diagnosis(request.models[0]);
  const auto& dialect = dialect_of(request.models[0].provider.api);
  auto post = dialect.encode(request);
  post.idle_limit = request.idle_limit;
  post.env = request.env;
  const auto response = http.send(std::move(post));

  auto bytes = co_await response->read(stop);
  if (!bytes && response->status() == 0) co_return diagnosis.unreachable(bytes.error());
  if (response->status() != 200 && !stop.stop_requested()) {
    const auto rest = co_await response->read_all(max_error_body_bytes, stop);
    co_return diagnosis.refused(*response, bytes.value_or("") + rest.value_or(""));
  }

  const auto opening = bytes.value_or("").substr(0, 512);
  const auto decoder = dialect.decoder(listener);
  SseReader events;
  std::size_t event_count = 0;
  while (bytes) {
    events.feed(*bytes);
    if (bytes->empty()) events.finish();
    if (auto read = decode_events(events, *decoder, event_count); !read)
      co_return diagnosis.reported(read.error().message);
    if (bytes->empty()) break;
    if (decoder->progress() == Progress::closed) response->set_idle_limit(closing_patience);
    bytes = co_await response->read(stop);
  }

  if (decoder->progress() != Progress::arriving) co_return decoder->take();
  if (!bytes) co_return diagnosis.broken(bytes.error());
  if (event_count == 0 && !response->header("content-type").starts_with("text/event-stream")) {
    co_return diagnosis.not_a_stream(opening);
  }
  co_return diagnosis.broken({ErrorCode::provider_failed, "The stream ended before the reply did."});
}

}  // namespace subagentd
