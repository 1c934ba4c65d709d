#include "model/attempt.hpp"

#include <charconv>

#include "model/dialect.hpp"
#include "model/sse.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using std::chrono::milliseconds;
using Progress = ReplyDecoder::Progress;

constexpr std::size_t max_error_body_bytes = 16 << 10;
constexpr std::size_t max_event_bytes = 16 << 20;
constexpr std::size_t max_stream_bytes = 256 << 20;
/// After the last event, the response is read to its end only so that its connection can be used again.
constexpr milliseconds closing_patience{250};

const Dialect& dialect_of(Api api) {
  static const std::array<const Dialect*, names_of(Api{}).size()> dialects{&openai_chat};
  return *dialects.at(static_cast<std::size_t>(api));
}

std::optional<milliseconds> retry_after(const HttpResponse& response) {
  for (const auto& [name, unit] : {std::pair("retry-after-ms", 1.0), std::pair("retry-after", 1000.0)}) {
    const auto value = response.header(name);
    double amount = -1;
    std::from_chars(value.data(), value.data() + value.size(), amount);
    if (amount >= 0 && amount < 1e9) return milliseconds(static_cast<std::int64_t>(amount * unit));
  }
  return std::nullopt;
}

/// Words each way that one request can fail.
class Diagnosis {
 public:
  explicit Diagnosis(const Model& model) : model_(model) {}

  tl::unexpected<Setback> unreachable(const Error& error) const {
    if (error.code == ErrorCode::cancelled) return tl::unexpected(Setback{error});
    return setback(error.code, true, "could not be reached", error.message,
                   "Is it running, and is its base URL right?");
  }

  tl::unexpected<Setback> broken(const Error& error) const {
    if (error.code == ErrorCode::cancelled) return tl::unexpected(Setback{error});
    return setback(ErrorCode::provider_failed, error.code != ErrorCode::too_large, "broke off its reply", error.message,
                   "");
  }

  tl::unexpected<Setback> not_a_stream(std::string_view body) const {
    return setback(ErrorCode::provider_failed, false, "did not answer with an event stream", provider_message(body),
                   "Check its base URL, which usually ends in /v1.");
  }

  tl::unexpected<Setback> refused(const HttpResponse& response, std::string_view body) const {
    const int status = response.status();
    const bool unauthorised = status == 401 || status == 403;
    const bool out_of_quota = body.find("insufficient_quota") != std::string_view::npos;
    const bool passing = status == 408 || status == 409 || (status == 429 && !out_of_quota) || status >= 500;
    const auto code = unauthorised ? ErrorCode::provider_unauthorised
                      : passing    ? ErrorCode::provider_failed
                                   : ErrorCode::provider_refused;
    const auto what = fmt::format("answered HTTP {}{}", status, unauthorised ? " (unauthorised)" : "");
    auto result = setback(code, passing, what, provider_message(body), cure_for(status));
    result.value().retry_after = retry_after(response);
    return result;
  }

 private:
  std::string cure_for(int status) const {
    if (status == 401 || status == 403) {
      if (!model_.key.empty()) return fmt::format("Check the API key in {}.", model_.provider.api_key_env);
      return "No API key was sent. Set SUBAGENTD_API_KEY, or the provider's api_key_env.";
    }
    if (status == 404)
      return fmt::format("Check the model \"{}\", and the base URL, which usually ends in /v1.", model_.id);
    return status < 400 ? "Redirects are not followed: set the base URL to the final address." : "";
  }

  tl::unexpected<Setback> setback(ErrorCode code, bool passing, std::string_view what, std::string_view detail,
                                  std::string_view cure) const {
    // Providers quote the key back. One as short as a placeholder would take ordinary words with it.
    const auto key = model_.key.size() >= 6 ? std::string_view(model_.key) : "";
    auto quoted = text::summary(text::replace_all(text::replace_all(detail, key, "[key]"), "\n", " "), 500);
    if (quoted.ends_with('.')) quoted.pop_back();
    const auto message =
        fmt::format("The provider \"{}\" at {} {}{}{}. {}", model_.provider.name,
                    origin_of(model_.provider.base_url).value_or(""), what, quoted.empty() ? "" : ": ", quoted, cure);
    return tl::unexpected(Setback{{code, std::string(text::trim(message))}, passing});
  }

  const Model& model_;
};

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
  for (std::size_t total = 0; bytes;) {
    total += bytes->size();
    if (total > max_stream_bytes) {
      co_return diagnosis.broken({ErrorCode::too_large, fmt::format("It is over {} MiB.", max_stream_bytes >> 20)});
    }
    events.feed(*bytes);
    if (bytes->empty()) events.finish();
    if (auto read = decode_events(events, *decoder, event_count); !read) co_return diagnosis.broken(read.error());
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
