#include "platform/url.hpp"

#include <algorithm>
#include <clocale>
#include <memory>

#include "platform/address.hpp"
#include "platform/libcurl.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

bool is_allowed_in_name(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' || byte == '.' || byte == '_';
}

/// libcurl takes a name to be in the locale's encoding, and ours is C.
std::string punycode_host(const CurlUrl& url) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const usual = uselocale(utf8);
  auto host = part_of(url, CURLUPART_HOST, CURLU_PUNYCODE);
  uselocale(usual);
  return host;
}

/// Empty if it is neither a name nor an address.
std::string plain_host(const CurlUrl& url) {
  auto host = text::lower(punycode_host(url));
  if (host.ends_with('.')) host.pop_back();
  if (const auto address = Address::parse(host)) return address->text;
  return std::ranges::all_of(host, is_allowed_in_name) && !host.ends_with('.') ? host : "";
}

/// Servers send, and models write, spaces and Chinese as they are. Control characters are left for libcurl to refuse.
std::string with_escapes(std::string_view spelling) {
  const auto slashes = spelling.find("//");
  const bool has_host = slashes != std::string_view::npos && slashes == spelling.find_first_of("/?");
  const auto host_end = has_host ? std::min(spelling.find_first_of("/?", slashes + 2), spelling.size()) : 0;
  std::string escaped(spelling.substr(0, host_end));
  for (const char byte : spelling.substr(host_end)) {
    const auto code = static_cast<unsigned char>(byte);
    escaped += code == ' ' || code >= 0x80 ? fmt::format("%{:02X}", code) : std::string(1, byte);
  }
  return escaped;
}

Result<Url> read_url(const std::string& base, std::string_view spelling) {
  const auto refuse = [](std::string_view why) { return failure(ErrorCode::invalid_params, "The URL {}.", why); };
  if (spelling.size() > Url::max_bytes) return refuse(fmt::format("is over {} bytes", Url::max_bytes));
  const auto wanted = with_escapes(text::trim(spelling.substr(0, spelling.find('#'))));
  const CurlUrl url(curl_url());
  if (!base.empty()) curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0);
  const bool is_base = wanted.empty() && !base.empty();
  const bool is_valid = is_base || (wanted.find('\0') == std::string::npos &&
                                    curl_url_set(url.get(), CURLUPART_URL, wanted.c_str(), 0) == CURLUE_OK);
  const auto scheme = part_of(url, CURLUPART_SCHEME);
  if (!is_valid || (scheme != "http" && scheme != "https")) {
    return refuse("must be a valid one that starts with http:// or https://");
  }
  if (!part_of(url, CURLUPART_USER).empty() || !part_of(url, CURLUPART_PASSWORD).empty()) {
    return refuse("may not hold a user name or a password");
  }
  const auto host = plain_host(url);
  if (host.empty() || !part_of(url, CURLUPART_ZONEID).empty()) return refuse("has no valid host");

  Url parsed{.scheme = scheme, .host = host, .port = part_of(url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT)};
  const auto query = part_of(url, CURLUPART_QUERY);
  parsed.text = fmt::format("{}://{}{}{}{}", scheme, parsed.authority(), part_of(url, CURLUPART_PATH),
                            query.empty() ? "" : "?", query);
  return parsed;
}

}  // namespace

Result<Url> Url::parse(std::string_view spelling) { return read_url("", spelling); }

Result<Url> Url::follow(std::string_view reference) const { return read_url(text, reference); }

std::string percent_encoded(std::string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means that it should look for a NUL.
  const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  return encoded ? encoded.get() : "";
}

}  // namespace subagentd
