#include "tools/download.hpp"

namespace subagentd::tools {

Deadline::Deadline(const std::stop_token& outer) : stop_(outer) {
  timer_.start(download_time_limit, [this] {
    has_passed_ = !stop_.requested();
    stop_.request();
  });
}

Error Deadline::explain(Error error) const {
  if (!has_passed_) return error;
  return {ErrorCode::limit_reached, fmt::format("it took over {} seconds", download_time_limit.count())};
}

Task<Result<Download>> download(HttpClient& http, HttpRequest request, const Deadline& deadline) {
  request.accept_compressed = true;
  request.max_body_bytes = max_download_bytes;
  const auto response = http.send(std::move(request));
  auto bytes = co_await response->read(deadline.token());
  Download got{response->status(), response->header("Content-Type"), response->header("Location")};
  while (bytes && !bytes->empty() && !got.is_redirect()) {
    got.body += *bytes;
    bytes = co_await response->read(deadline.token());
  }
  if (bytes) co_return got;

  const auto error = deadline.explain(bytes.error());
  if (error.code == ErrorCode::cancelled || got.body.empty()) co_return failure(error);
  got.why_cut =
      error.code == ErrorCode::too_large ? fmt::format("it is over {} MiB", max_download_bytes >> 20) : error.message;
  co_return got;
}

}  // namespace subagentd::tools
