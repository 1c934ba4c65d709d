#include "tools/web_route.hpp"

#include <algorithm>

#include "platform/address.hpp"
#include "protocol/text.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_addresses = 4;
constexpr std::string_view accept_header = "Accept: text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5";

Failure cannot_fetch(const Url& url, const Error& cause) {
  if (cause.code == ErrorCode::cancelled) return failure(cause);
  return failure(ErrorCode::io_failed, "Cannot fetch from {}: {}.", url.authority(), cause.message);
}

class Route {
 public:
  Route(Url url, const Context& context) : url_(std::move(url)), context_(context) {}

  Task<Result<WebPage>> follow() {
    auto judged = co_await judge_addresses();
    for (int redirects = 0; judged; ++redirects) {
      auto got = co_await get();
      if (!got) co_return cannot_fetch(url_, got.error());
      if (!got->is_redirect()) co_return WebPage{url_, std::move(*got)};
      if (redirects == max_redirects) {
        co_return failure(ErrorCode::limit_reached, "The page redirects more than {} times.", max_redirects);
      }
      judged = co_await turn_to(got->location);
    }
    co_return failure(judged.error());
  }

 private:
  Task<Result<void>> turn_to(const std::string& location) {
    auto next = url_.follow(location);
    if (!next)
      co_return failure(ErrorCode::io_failed, "The page's redirect was not followed. {}", next.error().message);
    const auto previous = std::exchange(url_, std::move(*next));
    // http and https have different ports. On a public host that is no other service, and rules do not tell them apart.
    const bool is_same_service = url_.scheme == previous.scheme || addresses_.front().is_public;
    if (url_.authority() == previous.authority() && is_same_service) co_return Result<void>();

    // A lookup tells the name to others, so it too waits for leave. A private address needs none, and is asked about
    // once.
    if (const auto numeric = Address::parse(url_.host); !numeric || numeric->is_public) {
      const auto permitted = co_await permit(std::nullopt);
      if (!permitted) co_return permitted;
    }
    co_return co_await judge_addresses();
  }

  Task<Result<void>> judge_addresses() {
    const Deadline deadline(context_.stop);
    auto found = co_await look_up(url_.host, deadline.token());
    if (!found) co_return cannot_fetch(url_, deadline.explain(found.error()));
    addresses_ = std::move(*found);
    const bool any_public = std::ranges::any_of(addresses_, &Address::is_public);
    std::erase_if(addresses_, [&](const Address& address) { return address.is_public != any_public; });
    if (addresses_.size() > max_addresses) {
      // The last are kept as well as the first, since the system sorts by family and one family may not work.
      addresses_.erase(addresses_.begin() + (max_addresses / 2), addresses_.end() - (max_addresses / 2));
    }
    if (any_public) co_return Result<void>();

    std::vector<std::string_view> texts;
    for (const auto& address : addresses_) texts.push_back(address.text);
    std::ranges::sort(texts);
    co_return co_await permit(text::join(texts));
  }

  Task<Result<void>> permit(std::optional<std::string> private_address) const {
    return context_.host.permit({url_.text, url_.authority(), std::move(private_address)});
  }

  Task<Result<Download>> get() const {
    const Deadline deadline(context_.stop);
    Result<Download> got;
    for (const auto& address : addresses_) {
      HttpRequest request{
          .url = url_.text, .headers = {std::string(accept_header)}, .env = context_.env, .address = address.text};
      got = co_await download(context_.http, std::move(request), deadline);
      if (got || deadline.token().stop_requested()) break;
    }
    co_return got;
  }

  Url url_;
  const Context& context_;
  std::vector<Address> addresses_;  ///< Of `url_`'s host: all public, or all private and permitted.
};

}  // namespace

Task<Result<WebPage>> get_page(Url url, const Context& context) {
  Route route(std::move(url), context);
  co_return co_await route.follow();
}

}  // namespace subagentd::tools
