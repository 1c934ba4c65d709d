#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/task.hpp"
#include "protocol/error.hpp"

namespace subagentd {

struct Address {
  /// Takes every numeric spelling that the resolver does, such as 0x7f.1, and IPv6 with or without brackets.
  static std::optional<Address> parse(std::string_view host);

  std::string text;  ///< In the usual form, IPv6 in brackets. An IPv4 address mapped into IPv6 is given as IPv4.
  /// False for loopback, private, link-local, multicast and reserved addresses, and for IPv6 that leads to one.
  bool is_public = false;
  bool operator==(const Address&) const = default;
};

/// At least one, in the order that the system prefers. Returns at once when stopped. An error's message is only the
/// cause.
Task<Result<std::vector<Address>>> look_up(std::string host, std::stop_token stop);

}  // namespace subagentd
