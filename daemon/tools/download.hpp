#pragma once

#include "base/sync.hpp"
#include "platform/http.hpp"

/// One HTTP request of a web tool, bounded in time and in size.
namespace subagentd::tools {

inline constexpr std::chrono::seconds download_time_limit{30};
inline constexpr std::size_t max_download_bytes = 5 << 20;

/// A stop token that also stops when the time for one download is up.
class Deadline {
 public:
  explicit Deadline(const std::stop_token& outer);

  std::stop_token token() const { return stop_.token(); }
  /// Tells a wait that this ended from one that was cancelled.
  Error explain(Error error) const;

 private:
  NestedStop stop_;
  loop::Timer timer_;
  bool has_passed_ = false;
};

struct Download {
  int status = 0;
  std::string content_type;
  std::string location;
  std::string body;                    ///< Unpacked.
  std::optional<std::string> why_cut;  ///< If the body is only the start of one.

  bool is_success() const { return status / 100 == 2; }
  bool is_redirect() const { return status / 100 == 3 && !location.empty(); }
};

/// Fails only if it is cancelled or no reply comes. An error's message is only the cause.
Task<Result<Download>> download(HttpClient& http, HttpRequest request, const Deadline& deadline);

}  // namespace subagentd::tools
