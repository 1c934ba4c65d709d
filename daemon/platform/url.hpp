#pragma once

#include <string>
#include <string_view>

#include "protocol/error.hpp"

namespace subagentd {

/// An http or https URL as libcurl reads it, so that the host that is judged is the host that is asked. Every spelling
/// of one host comes out the same.
struct Url {
  static constexpr std::size_t max_bytes = 8 << 10;

  /// Refuses a user name or a password, and leaves out a fragment.
  static Result<Url> parse(std::string_view spelling);
  /// Where a link or a redirect on this page leads.
  Result<Url> follow(std::string_view reference) const;

  /// The host, with ":port" unless that is the scheme's usual one.
  std::string authority() const { return port.empty() ? host : host + ":" + port; }

  std::string text;
  std::string scheme;
  std::string host;  ///< ASCII in lower case, with no dot at its end. IPv6 is in brackets.
  std::string port;  ///< Empty for the scheme's usual one.
};

/// For a value in a query.
std::string percent_encoded(std::string_view text);

}  // namespace subagentd
