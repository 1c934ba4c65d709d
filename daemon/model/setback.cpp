#include "model/setback.hpp"

#include <charconv>
#include <ctime>

#include "protocol/json/value.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using std::chrono::milliseconds;
using Kind = Setback::Kind;

// Providers share no codes for these, so they are known by their words.
constexpr std::string_view overflow_phrases =
    "prompt is too long|prompt too long|input is too long|request_too_large|context_length_exceeded|"
    "context_window_exceeded|exceeds the context|exceed context limit|maximum context length|maximum prompt length|"
    "exceed_context_size|exceeds the available context|context size has been exceeded|exceeds the maximum number of "
    "tokens|input token count|maximum input length|maximum model length|greater than the context length|reduce the "
    "length of the messages|exceeded model token limit|range of input length";
constexpr std::string_view no_quota_phrases =
    "insufficient_quota|insufficient balance|insufficient credits|credit balance is too low|billing_error|"
    "billing_hard_limit|usage limits|exceeded_current_quota|perday";
constexpr std::string_view rate_limit_phrases =
    "rate_limit|rate limit|too many requests|resource_exhausted|modelarts.81101|modelarts.81103";
constexpr std::string_view bad_key_phrases = "api key not valid|api_key_invalid|valid api key|authentication_error";

/// The provider's own words in an error, in any of the shapes that providers use; else the body.
std::string provider_message(std::string_view body) {
  if (const auto document = JsonDocument::parse(body)) {
    const auto root = document->root().is(Json::Kind::array) ? document->root().at(0) : document->root();
    for (const Json message :
         {root["error"]["metadata"]["raw"], root["error"]["message"], root["error"],
          root["response"]["error"]["message"], root["message"], root["error_msg"], root["detail"]}) {
      if (!message.string().empty()) return std::string(message.string());
    }
  }
  return std::string(text::trim(body));
}

std::optional<milliseconds> leading_duration(std::string_view digits, double unit_ms) {
  double amount = -1;
  std::from_chars(digits.begin(), digits.end(), amount);
  if (amount >= 0 && amount < 1e9) return milliseconds(static_cast<std::int64_t>(amount * unit_ms));
  return std::nullopt;
}

std::optional<milliseconds> retry_after(const HttpResponse& response, std::string_view words) {
  if (const auto wait = leading_duration(response.header("retry-after-ms"), 1)) return wait;
  const auto header = response.header("retry-after");
  if (const auto wait = leading_duration(header, 1000)) return wait;
  if (std::tm date{}; strptime(header.c_str(), "%a, %d %b %Y %T GMT", &date) != nullptr) {
    return std::chrono::seconds(std::max<std::time_t>(timegm(&date) - std::time(nullptr), 0));
  }
  constexpr std::string_view geminis_way = "please retry in ";
  const auto at = words.find(geminis_way);
  if (at == std::string_view::npos) return std::nullopt;
  const auto rest = words.substr(at + geminis_way.size());
  const auto unit = rest.substr(std::min(rest.find_first_not_of("0123456789."), rest.size()));
  return leading_duration(rest, unit.starts_with("ms") ? 1 : 1000);
}

/// The HTTP status that an error in a stream would have had, had it come sooner.
int status_of(std::string_view event) {
  const auto document = JsonDocument::parse(event);
  const auto root = document ? document->root() : Json();
  for (const Json code : {root["error"]["code"], root["code"]}) {
    if (const auto status = code.integer().value_or(0); status >= 400 && status < 600) return static_cast<int>(status);
  }
  const auto words = text::lower(event);
  if (mentions(words, rate_limit_phrases)) return 429;
  return mentions(words, "invalid_request|invalid_prompt") ? 400 : 500;
}

}  // namespace

bool mentions(std::string_view words, std::string_view phrases) {
  while (!phrases.empty()) {
    if (words.find(text::take_until(phrases, '|')) != std::string_view::npos) return true;
  }
  return false;
}

Diagnosis::Verdict Diagnosis::unreachable(const Error& error) const {
  if (error.code == ErrorCode::cancelled) return Verdict({error});
  if (mentions(error.message, "certificate")) {
    return setback(error.code, Kind::unavailable, "could not be trusted", error.message,
                   "If its certificate comes from a private authority, set SSL_CERT_FILE to that authority's.");
  }
  return setback(error.code, Kind::passing, "could not be reached", error.message,
                 "Is it running, and is its base URL right?");
}

Diagnosis::Verdict Diagnosis::refused(const HttpResponse& response, std::string_view body) const {
  auto verdict = classify(response.status(), fmt::format("answered HTTP {}", response.status()), body);
  auto& setback = verdict.value();
  setback.retry_after = retry_after(response, setback.words);
  const auto advice = response.header("x-should-retry");
  const bool would_retry = setback.kind == Kind::passing || setback.kind == Kind::throttled;
  if (advice == "true" && !would_retry) setback.kind = Kind::passing;
  if (advice == "false" && would_retry) setback.kind = Kind::unavailable;
  return verdict;
}

Diagnosis::Verdict Diagnosis::reported(std::string_view event) const {
  return classify(status_of(event), "reported an error", event);
}

Diagnosis::Verdict Diagnosis::broken(const Error& error) const {
  if (error.code == ErrorCode::cancelled) return Verdict({error});
  if (error.code == ErrorCode::context_overflow) return classify(413, "broke off its reply", error.message);
  return setback(ErrorCode::provider_failed, error.code == ErrorCode::too_large ? Kind::final : Kind::passing,
                 "broke off its reply", error.message, "");
}

Diagnosis::Verdict Diagnosis::not_a_stream(std::string_view body) const {
  return setback(ErrorCode::provider_failed, Kind::unavailable, "did not answer with an event stream",
                 provider_message(body), "Check its `api`, and its base URL, which usually ends in /v1.");
}

Diagnosis::Verdict Diagnosis::classify(int status, std::string_view what, std::string_view body) const {
  const auto words = text::lower(body);
  const auto verdict = [&](ErrorCode code, Kind kind, std::string_view cure = "") {
    auto result = setback(code, kind, what, provider_message(body), cure);
    result.value().words = words;
    return result;
  };
  // OpenAI says not to try again; and to have another model finish the work would defeat the stop.
  if (mentions(words, "misalignment_policy_violation|bio_policy|cyber_policy"))
    return verdict(ErrorCode::content_filtered, Kind::final);
  if (mentions(words, "in_flight_budget_exhausted")) {
    return verdict(ErrorCode::provider_failed, Kind::throttled,
                   "OpenRouter sets credit aside for each request in flight. Add some, or lower max_concurrent.");
  }
  if (mentions(words, "anthropic-workspace-id")) {
    return verdict(ErrorCode::provider_unauthorised, Kind::unavailable,
                   "Set ANTHROPIC_CUSTOM_HEADERS to \"anthropic-workspace-id: ID\", or use a key of one workspace.");
  }
  if (status == 402 || mentions(words, no_quota_phrases)) {
    return verdict(ErrorCode::provider_refused, Kind::unavailable,
                   "The account is out of quota or credit. Add some, or choose another model.");
  }
  // Before overflow, because rate limits speak of tokens too. But no wait helps a request that alone is over one.
  if (status == 429 && !mentions(words, "request too large")) {
    return verdict(ErrorCode::provider_failed, Kind::throttled, "Its rate limit did not lift.");
  }
  if (status == 413 || status == 429 || mentions(words, overflow_phrases)) {
    return verdict(ErrorCode::context_overflow, Kind::final, "The conversation does not fit the model's context.");
  }
  if (status == 401 || status == 403 || mentions(words, bad_key_phrases)) {
    return verdict(ErrorCode::provider_unauthorised, Kind::unavailable, cure_for_key());
  }
  if (mentions(words, "--enable-auto-tool-choice|--jinja|does not support tools")) {
    return verdict(ErrorCode::provider_refused, Kind::unavailable,
                   "An agent needs tool calls: turn them on in the server, or choose another model.");
  }
  if (status == 408 || status == 409 || status >= 500) return verdict(ErrorCode::provider_failed, Kind::passing);
  if (status == 404 || mentions(words, "model_not_found|model not exist|not a valid model")) {
    return verdict(ErrorCode::provider_refused, Kind::unavailable,
                   fmt::format("Check the model \"{}\", and the base URL, which usually ends in /v1.", model_.id));
  }
  if (status >= 400) return verdict(ErrorCode::provider_refused, Kind::rejected);
  return verdict(ErrorCode::provider_refused, Kind::unavailable,
                 "Redirects are not followed: set the base URL to the final address.");
}

std::string Diagnosis::cure_for_key() const {
  if (!model_.key.empty()) return fmt::format("Check the API key in {}.", model_.provider.api_key_env);
  return "No API key was sent. Set SUBAGENTD_API_KEY, or the provider's api_key_env.";
}

Diagnosis::Verdict Diagnosis::setback(ErrorCode code, Kind kind, std::string_view what, std::string_view detail,
                                      std::string_view cure) const {
  // Providers quote the key back. One as short as a placeholder would take ordinary words with it.
  const auto key = model_.key.size() >= 6 ? std::string_view(model_.key) : "";
  auto quoted = text::summary(text::replace_all(text::replace_all(detail, key, "[key]"), "\n", " "), 500);
  if (quoted.ends_with('.')) quoted.pop_back();
  const auto message =
      fmt::format("The provider \"{}\" at {} {}{}{}. {}", model_.provider.name,
                  origin_of(model_.provider.base_url).value_or(""), what, quoted.empty() ? "" : ": ", quoted, cure);
  return Verdict({{code, std::string(text::trim(message))}, kind});
}

}  // namespace subagentd
