#pragma once

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Why one sending of a request failed, and what may be done about it.
struct Setback {
  enum class Kind : std::uint8_t {
    final,        ///< Nothing: no model would do better.
    rejected,     ///< The request's form was refused. `words` may say which part.
    passing,      ///< Send it again.
    throttled,    ///< Send it again when the provider's limiter allows.
    unavailable,  ///< Try another model: this one is out of quota, unknown or closed to this key.
  };

  Error error;
  Kind kind = Kind::final;
  std::optional<std::chrono::milliseconds> retry_after;
  std::string words;  ///< The provider's own, in lower case. They may hold the key, so they are never shown.
};

using Attempt = tl::expected<ModelReply, Setback>;

/// Recognises and words each way that one request can fail.
class Diagnosis {
 public:
  using Verdict = tl::unexpected<Setback>;

  explicit Diagnosis(const Model& model) : model_(model) {}

  Verdict unreachable(const Error& error) const;
  Verdict refused(const HttpResponse& response, std::string_view body) const;
  /// An error that came as an event, after HTTP 200.
  Verdict reported(std::string_view event) const;
  Verdict broken(const Error& error) const;
  Verdict not_a_stream(std::string_view body) const;

 private:
  Verdict classify(int status, std::string_view what, std::string_view body) const;
  std::string cure_for_key() const;
  Verdict setback(ErrorCode code, Setback::Kind kind, std::string_view what, std::string_view detail,
                  std::string_view cure) const;

  const Model& model_;
};

/// Whether `words` holds any of `phrases`, which are separated by |.
bool mentions(std::string_view words, std::string_view phrases);

}  // namespace subagentd
