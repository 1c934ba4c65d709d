#include "platform/http.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/log.hpp"
#include "platform/http_ahead.hpp"
#include "platform/http_route.hpp"
#include "platform/libcurl.hpp"
#include "protocol/text.hpp"

/// Debian's libcurl brings GnuTLS along for LDAP and RTMP, and starting that takes a megabyte. This is what its macro
/// GNUTLS_SKIP_GLOBAL_INIT defines: whatever does use it starts it.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int _gnutls_global_init_skip() { return 1; }

namespace subagentd {
namespace {

constexpr long kept_connections = 256;
constexpr long ca_cache_seconds = 600;
constexpr long connect_timeout_seconds = 20;
constexpr long reply_buffer_bytes = 1 << 10;

void start_libcurl() { [[maybe_unused]] static const auto started = curl_global_init(CURL_GLOBAL_DEFAULT); }

class Transfer final : public HttpResponse {
 public:
  Transfer(CURLM* multi, HttpRequest request) : multi_(multi), request_(std::move(request)) {
    request_.headers.emplace_back("Expect:");  // Else a large body waits a round trip for leave to be sent.
    for (const auto& line : request_.headers) headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "subagentd/" SUBAGENTD_VERSION);
    set(CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Else cancelling waits for a name lookup.
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PRIVATE, this);
    follow(route_to(request_.url, request_.env.value_or(Environment())));
    // Over HTTP/2, libcurl 7.88 can leave one of several streams hanging, and holds a cancellation back while the
    // provider goes on generating. Closing a connection is understood by all.
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    if (!request_.method.empty()) set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.accept_compressed) set(CURLOPT_ACCEPT_ENCODING, "");
    if (!request_.socket.empty()) set(CURLOPT_UNIX_SOCKET_PATH, request_.socket.c_str());
    if (!request_.address.empty()) {
      connect_to_.reset(curl_slist_append(nullptr, fmt::format("::{}:", request_.address).c_str()));
      set(CURLOPT_CONNECT_TO, connect_to_.get());
    }
    if (request_.body) {
      // Hundreds of models may be answering at once, each a few words at a time. And libcurl fills it up to a hundred
      // times before it lets the loop go on, so its size is how long a flood can keep clients waiting.
      set(CURLOPT_BUFFERSIZE, reply_buffer_bytes);
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
      set(CURLOPT_POSTFIELDS, request_.body->data());
    }
    curl_multi_add_handle(multi_, easy_.get());
    check_idle();
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() override { curl_multi_remove_handle(multi_, easy_.get()); }

  Task<Result<std::string>> read(std::stop_token stop) override {
    while (unread_.empty() && !outcome_ && !stop.stop_requested()) co_await changed_.wait(stop);
    if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
    if (unread_.empty() && outcome_ && !*outcome_) co_return failure(outcome_->error());
    co_return std::exchange(unread_, std::string());
  }

  int status() const override {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  std::string header(const char* name) const override {
    curl_header* found = nullptr;
    return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  void set_idle_limit(std::chrono::milliseconds limit) override {
    request_.idle_limit = limit;
    check_idle();
  }

  void on_done(CURLcode code) {
    if (code == CURLE_OK) return end({});
    const char* cause = error_text_[0] != '\0' ? error_text_.data() : curl_easy_strerror(code);
    end(failure(ErrorCode::provider_unreachable, "{}", text::replace_all(cause, proxy_, "[proxy]")));
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); }

  void follow(const HttpRoute& route) {
    proxy_ = route.proxy;
    set(CURLOPT_PROXY, route.proxy.c_str());
    set(CURLOPT_NOPROXY, route.no_proxy.c_str());
    const auto [file, folder] = route.authorities({built_in(CURLINFO_CAINFO), built_in(CURLINFO_CAPATH)});
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) set(option, file.empty() ? nullptr : file.c_str());
    for (const auto option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH})
      set(option, folder.empty() ? nullptr : folder.c_str());
    set(CURLOPT_CA_CACHE_TIMEOUT, ca_cache_seconds);
  }

  std::string built_in(CURLINFO path) const {
    const char* found = nullptr;
    curl_easy_getinfo(easy_.get(), path, &found);
    return found != nullptr ? found : "";
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* user) {
    auto& self = *static_cast<Transfer*>(user);
    const auto room = self.request_.max_body_bytes - self.body_bytes_;
    self.unread_.append(bytes, std::min(count, room));
    if (count > room) {
      self.end(failure(ErrorCode::too_large, "it is over {} bytes", self.request_.max_body_bytes));
      self.body_bytes_ += room;
      return 0;
    }
    self.body_bytes_ += count;
    self.last_activity_ = loop::Clock::now();
    self.changed_.notify_all();
    return count;
  }

  /// The timer is set again only when it runs out, not for each piece of the stream.
  void check_idle() {
    const auto left = last_activity_ + request_.idle_limit - loop::Clock::now();
    if (left > loop::Clock::duration::zero()) return idle_timer_.start(left, [this] { check_idle(); });
    end(failure(ErrorCode::provider_unreachable, "nothing came for {:g} seconds",
                std::chrono::duration<double>(request_.idle_limit).count()));
  }

  void end(Result<void> outcome) {
    if (!outcome_) outcome_ = std::move(outcome);
    changed_.notify_all();
  }

  CURLM* multi_;
  HttpRequest request_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, ReleaseWith<curl_slist_free_all>> headers_;
  std::unique_ptr<curl_slist, ReleaseWith<curl_slist_free_all>> connect_to_;
  std::unique_ptr<CURL, ReleaseWith<curl_easy_cleanup>> easy_{curl_easy_init()};
  std::string proxy_;  ///< It may hold a password, and libcurl quotes it when it is malformed.
  std::string unread_;
  std::size_t body_bytes_ = 0;
  std::optional<Result<void>> outcome_;
  Signal changed_;
  loop::Clock::time_point last_activity_ = loop::Clock::now();
  loop::Timer idle_timer_;
};

}  // namespace

/// Tells libcurl when its sockets and its timer are ready, and the transfers when they are done.
class HttpClient::Multi {
 public:
  Multi() {
    start_libcurl();
    handle_.reset(curl_multi_init());
    curl_multi_setopt(handle(), CURLMOPT_SOCKETFUNCTION, &Multi::on_socket);
    curl_multi_setopt(handle(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(handle(), CURLMOPT_TIMERFUNCTION, &Multi::on_timer);
    curl_multi_setopt(handle(), CURLMOPT_TIMERDATA, this);
    curl_multi_setopt(handle(), CURLMOPT_MAXCONNECTS, kept_connections);
    curl_multi_setopt(handle(), CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(max_connections()));
  }

  CURLM* handle() const { return handle_.get(); }

 private:
  struct Watched {
    explicit Watched(curl_socket_t socket) : watch(socket) {}
    loop::Watch watch;
    int wanted = CURL_POLL_NONE;
  };

  static int on_socket(CURL* /*easy*/, curl_socket_t socket, int wanted, void* user, void* /*socket_data*/) {
    auto& self = *static_cast<Multi*>(user);
    if (wanted == CURL_POLL_REMOVE) {
      self.sockets_.erase(socket);
    } else {
      self.sockets_.try_emplace(socket, socket).first->second.wanted = wanted;
      self.watch(socket);
    }
    return 0;
  }

  static int on_timer(CURLM* /*multi*/, long milliseconds, void* user) {
    auto& self = *static_cast<Multi*>(user);
    if (milliseconds < 0) {
      self.timer_.cancel();
    } else {
      self.timer_.start(std::chrono::milliseconds(milliseconds), [&self] { self.act(CURL_SOCKET_TIMEOUT, 0); });
    }
    return 0;
  }

  void watch(curl_socket_t socket) {
    const auto found = sockets_.find(socket);
    if (found == sockets_.end()) return;
    const auto callback_if = [&](int wanted, int ready) -> loop::Callback {
      if ((found->second.wanted & wanted) == 0) return nullptr;
      return [this, socket, ready] {
        act(socket, ready);
        watch(socket);
      };
    };
    found->second.watch.when(loop::Ready::readable, callback_if(CURL_POLL_IN, CURL_CSELECT_IN));
    found->second.watch.when(loop::Ready::writable, callback_if(CURL_POLL_OUT, CURL_CSELECT_OUT));
  }

  void act(curl_socket_t socket, int ready) const {
    int count = 0;
    curl_multi_socket_action(handle(), socket, ready, &count);
    while (const CURLMsg* message = curl_multi_info_read(handle(), &count)) {
      Transfer* transfer = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
      transfer->on_done(message->data.result);
    }
  }

  std::unordered_map<curl_socket_t, Watched> sockets_;
  loop::Timer timer_;
  std::unique_ptr<CURLM, ReleaseWith<curl_multi_cleanup>> handle_;  ///< Last: its clean-up calls back.
};

Task<Result<std::string>> HttpResponse::read_all(std::size_t max_bytes, std::stop_token stop) {
  std::string body;
  while (body.size() < max_bytes) {
    const auto bytes = co_await read(stop);
    if (!bytes) co_return failure(bytes.error());
    if (bytes->empty()) break;
    body.append(*bytes, 0, max_bytes - body.size());
  }
  co_return body;
}

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;

std::unique_ptr<HttpResponse> HttpClient::send(HttpRequest request) {
  if (!multi_) multi_ = std::make_unique<Multi>();
  return std::make_unique<Transfer>(multi_->handle(), std::move(request));
}

std::jthread load_libcurl_ahead() {
  return std::jthread([] {
    try {
      start_libcurl();
    } catch (const std::runtime_error& missing) {
      log::error("{}", missing.what());
    }
  });
}

std::size_t HttpClient::max_connections() {
  rlimit open_files{1024, 1024};
  getrlimit(RLIMIT_NOFILE, &open_files);
  // One that is being made can hold two descriptors, and commands, files and clients need theirs.
  return std::clamp<rlim_t>(open_files.rlim_cur / 8 * 3, 8, 8192);
}

Result<std::string> origin_of(const std::string& url) {
  const CurlUrl parsed(curl_url());
  const bool valid = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
  const auto scheme = part_of(parsed, CURLUPART_SCHEME);
  if (!valid || (scheme != "http" && scheme != "https")) {
    return failure(ErrorCode::bad_settings, "must be a URL such as http://127.0.0.1:8080/v1");
  }
  const auto port = part_of(parsed, CURLUPART_PORT);
  return fmt::format("{}://{}{}{}", scheme, part_of(parsed, CURLUPART_HOST), port.empty() ? "" : ":", port);
}

}  // namespace subagentd
