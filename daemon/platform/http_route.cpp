#include "platform/http_route.hpp"

#include "platform/http.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

std::string first_set(const Environment& env, std::initializer_list<std::string_view> variables) {
  for (const auto name : variables) {
    if (const auto value = text::trim(env[name]); !value.empty()) return std::string(value);
  }
  return "";
}

bool is_loopback(const std::string& url) {
  const auto origin = text::lower(origin_of(url).value_or("//"));
  auto rest = std::string_view(origin).substr(origin.find('/') + 2);
  if (rest.starts_with("[::1]")) return true;
  const auto host = text::take_until(rest, ':');
  return host == "localhost" || (host.starts_with("127.") && host.find_first_not_of("0123456789.") == host.npos);
}

}  // namespace

HttpRoute route_to(const std::string& url, const Environment& env) {
  HttpRoute route;
  route.proxy = text::same_ignoring_case(url.substr(0, 6), "https:")
                    ? first_set(env, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                    : first_set(env, {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
  if (!route.proxy.empty() && is_loopback(url)) route.proxy.clear();
  route.no_proxy = first_set(env, {"no_proxy", "NO_PROXY"});
  route.ca_folder = first_set(env, {"SSL_CERT_DIR"});
  route.ca_file = first_set(env, {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"});
  if (route.ca_file.empty()) {
    route.ca_file = first_set(env, {"NODE_EXTRA_CA_CERTS"});
    route.adds_to_system_cas = !route.ca_file.empty();
  }
  return route;
}

}  // namespace subagentd
