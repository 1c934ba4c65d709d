#include "setup/hub_file.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <charconv>
#include <filesystem>

#include "platform/files.hpp"
#include "platform/http.hpp"
#include "platform/run.hpp"
#include "platform/url.hpp"
#include "protocol/text.hpp"

namespace subagentd::setup {
namespace {

using namespace std::chrono_literals;

constexpr int max_redirects = 10;
constexpr int max_fruitless_attempts = 3;
constexpr std::size_t max_file_bytes = 200ULL << 30;
constexpr std::size_t checksum_digits = 64;
constexpr auto between_reports = 100ms;
constexpr auto between_attempts = 1s;
constexpr auto checksum_patience = 30min;

std::int64_t number_in(std::string_view digits) {
  std::int64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

class Download {
 public:
  Download(const HubFile& file, std::stop_token stop) : file_(file), stop_(std::move(stop)) {}

  Task<Result<void>> run() {
    const auto open_job = [this] { return open_partial(); };
    auto done = co_await loop::offload(open_job);
    if (!done) co_return done;
    for (int fruitless = 0; fruitless < max_fruitless_attempts;) {
      const auto had = progress_.bytes;
      co_await sleep_for(fruitless * between_attempts, stop_);
      done = co_await fetch_the_rest();
      if (done || done.error().code != ErrorCode::provider_unreachable) break;
      fruitless = progress_.bytes > had ? 0 : fruitless + 1;
    }
    if (!done && done.error().code == ErrorCode::provider_unreachable) {
      co_return failure(ErrorCode::provider_unreachable, "Cannot download {}: {}. A new try goes on from here.",
                        file_.url, done.error().message);
    }
    if (!done) co_return done;
    file_.on_progress(progress_);
    const auto keep_job = [this] { return keep(); };
    co_return co_await checkers_.run(keep_job);
  }

 private:
  Result<void> open_partial() {
    auto opened = files::open_private(partial_path_);
    if (!opened) return failure(opened.error());
    partial_ = std::move(*opened);
    if (flock(partial_.get(), LOCK_EX | LOCK_NB) != 0)
      return failure(ErrorCode::conflict, "{} is being downloaded already.", files::name_of(file_.path));
    progress_.bytes = files::status(partial_path_).stamp.size;
    return {};
  }

  Task<Result<void>> fetch_the_rest() {
    auto bytes = co_await follow_redirects();
    if (!bytes) co_return failure(bytes.error());
    if (auto placed = find_place(); !placed) co_return placed;
    for (auto reported = loop::Clock::time_point(); progress_.bytes < progress_.total_bytes;) {
      if (bytes->empty()) co_return failure(ErrorCode::provider_unreachable, "the connection ended early");
      const auto write = [&] { return files::write_all(partial_, *bytes); };
      const auto written = co_await loop::offload(write);
      if (!written) co_return written;
      progress_.bytes += std::ssize(*bytes);
      if (loop::Clock::now() > reported + between_reports) {
        file_.on_progress(progress_);
        reported = loop::Clock::now();
      }
      bytes = co_await response_->read(stop_);
      if (!bytes) co_return failure(bytes.error());
    }
    co_return Result<void>();
  }

  /// Gives the first bytes of the final response.
  Task<Result<std::string>> follow_redirects() {
    auto url = Url::parse(file_.url);
    const auto hub = url;
    for (int redirects = 0; url && redirects <= max_redirects; ++redirects) {
      if (hub->scheme == "https" && url->scheme != "https") break;
      HttpRequest request{.url = url->text,
                          .headers = {fmt::format("Range: bytes={}-", progress_.bytes)},
                          .env = file_.env,
                          .max_body_bytes = max_file_bytes};
      const auto token = text::summary(text::trim(file_.env["HF_TOKEN"]), 256);
      const bool at_hub = url->authority() == hub->authority();
      if (at_hub && !token.empty()) request.headers.push_back("Authorization: Bearer " + token);
      response_ = http_.send(std::move(request));
      auto bytes = co_await response_->read(stop_);
      if (at_hub) note_checksum();
      if (!bytes || response_->status() / 100 != 3) co_return bytes;
      url = url->follow(response_->header("location"));
    }
    if (!url) co_return failure(url.error());
    co_return failure(ErrorCode::provider_refused, "{} redirects too often, or away from HTTPS.", file_.url);
  }

  /// The tag of a large file is its SHA-256. That of the store which the hub redirects to is not.
  void note_checksum() {
    auto tag = response_->header("x-linked-etag");
    if (tag.empty() && !response_->header("x-repo-commit").empty()) tag = response_->header("etag");
    std::erase(tag, '"');
    if (tag.size() == checksum_digits) checksum_ = tag;
  }

  /// Where in the file the response begins, and whether the rest will fit.
  Result<void> find_place() {
    const auto status = response_->status();
    const auto range = response_->header("content-range");
    const auto total =
        number_in(status == 200 ? response_->header("content-length") : range.substr(range.rfind('/') + 1));
    const bool is_whole_already = status == 416 && total == progress_.bytes;
    const bool goes_on = status == 206 && range.starts_with(fmt::format("bytes {}-", progress_.bytes));
    if (status == 200 || (status == 416 && !is_whole_already)) {
      if (ftruncate(partial_.get(), 0) != 0) return system_failure("empty", partial_path_);
      progress_.bytes = 0;
    }
    if (status != 200 && !goes_on && !is_whole_already) return refusal(status);
    if (total <= 0) return failure(ErrorCode::provider_refused, "{} does not say how large it is.", file_.url);
    progress_.total_bytes = total;
    std::error_code ignored;
    if (const auto room = std::filesystem::space(partial_path_, ignored).available;
        std::cmp_less(room, total - progress_.bytes)) {
      return failure(ErrorCode::io_failed, "The model needs {} MB more, and {} has {} MB free.",
                     (total - progress_.bytes) / 1'000'000, files::folder_of(file_.path), room / 1'000'000);
    }
    return {};
  }

  Failure refusal(int status) const {
    if (status == 416 || status == 429 || status >= 500)
      return failure(ErrorCode::provider_unreachable, "HTTP {}", status);
    return failure(ErrorCode::provider_refused,
                   "{} answered HTTP {}. Check the name. A gated model needs HF_TOKEN, and HF_ENDPOINT names a mirror.",
                   file_.url, status);
  }

  /// Blocks.
  Result<void> keep() const {
    const auto fault = find_fault();
    if (!fault) return failure(fault.error());
    if (!fault->empty()) {
      unlink(partial_path_.c_str());
      return failure(ErrorCode::io_failed, "What came from {} {}, so it was thrown away.", file_.url, *fault);
    }
    if (fsync(partial_.get()) != 0 || rename(partial_path_.c_str(), file_.path.c_str()) != 0)
      return system_failure("keep", file_.path);
    return {};
  }

  Result<std::string> find_fault() const {
    std::string magic;
    const auto read = files::open_regular(partial_path_).and_then([&](const files::OpenFile& opened) {
      return files::read_some(opened.fd, magic, 4);
    });
    if (!read) return failure(read.error());
    if (magic != "GGUF") return "is not a GGUF model";
    if (checksum_.empty()) return "";
    const Command sum{{"sha256sum", partial_path_}, "/", with_system_path_first(Environment())};
    return run_program(sum, "", checksum_patience).map([&](const Finished& finished) {
      return std::string(finished.output.find(checksum_) == std::string::npos ? "has the wrong checksum" : "");
    });
  }

  const HubFile& file_;
  std::stop_token stop_;
  std::string partial_path_ = file_.path + ".partial";
  Fd partial_;
  protocol::DownloadProgress progress_;
  std::string checksum_;
  HttpClient http_;
  std::unique_ptr<HttpResponse> response_;
  loop::Workers checkers_{1};  ///< The file tools' threads are not to wait for gigabytes to be hashed.
};

}  // namespace

Task<Result<void>> fetch(const HubFile& file, std::stop_token stop) {
  Download download(file, std::move(stop));
  co_return co_await download.run();
}

}  // namespace subagentd::setup
