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

/// libcurl keeps a parsed file for later connections only if there is no folder besides, and the system's takes 30 ms.
/// Its folder has the same authorities, and is read only as they are needed.
Authorities HttpRoute::authorities(const Authorities& system) const {
  if (ca_file == system.file && ca_folder == system.folder && !ca_file.empty()) return {system.file};
  if (!ca_file.empty() && !adds_to_system_cas) return {ca_file, ca_folder};
  if (ca_file.empty() && ca_folder.empty()) return system.file.empty() ? system : Authorities{system.file};
  if (system.folder.empty()) return {ca_file.empty() ? system.file : ca_file, ca_folder};
  return {ca_file, ca_folder.empty() ? system.folder : ca_folder + ':' + system.folder};
}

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
