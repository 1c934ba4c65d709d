#include "model/attempt.hpp"

#include "model/reply_reader.hpp"

namespace subagentd {
namespace {

using Progress = ReplyDecoder::Progress;

constexpr std::size_t max_error_body_bytes = 16 << 10;
/// After the last event, the response is read to its end only so that its connection can be used again.
constexpr std::chrono::milliseconds closing_patience{250};

}  // namespace

Task<Attempt> attempt(HttpClient& http, const Sending& sending, ReplyListener& listener, const loop::Callback& on_begun,
                      std::stop_token stop) {
  const Diagnosis diagnosis(sending.model);
  const auto response = http.send(dialect_of(sending.model.provider.api).encode(sending));

  auto bytes = co_await response->read(stop);
  if (!bytes && response->status() == 0) co_return diagnosis.unreachable(bytes.error());
  if (response->status() != 200 && !stop.stop_requested()) {
    const auto rest = co_await response->read_all(max_error_body_bytes, stop);
    co_return diagnosis.refused(*response, bytes.value_or("") + rest.value_or(""));
  }

  ReplyReader reader(sending, listener);
  while (bytes) {
    const bool was_waiting = reader.progress() == Progress::waiting;
    auto read = reader.feed(*bytes);
    if (was_waiting && reader.progress() != Progress::waiting) on_begun();
    if (!read) co_return tl::unexpected(std::move(read.error()));
    if (bytes->empty()) break;
    if (reader.progress() == Progress::closed) response->set_idle_limit(closing_patience);
    bytes = co_await response->read(stop);
  }
  if (reader.progress() >= Progress::whole) co_return reader.take();
  if (!bytes) co_return diagnosis.broken(bytes.error());
  co_return reader.unfinished(response->header("content-type"));
}

}  // namespace subagentd
