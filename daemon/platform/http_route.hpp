#pragma once

#include <string>

#include "base/environment.hpp"

namespace subagentd {

/// Where the certificates of trusted authorities are. Either may be empty.
struct Authorities {
  std::string file;
  std::string folder;  ///< Or several, with colons between.
};

/// How a request gets out and whom it trusts, by the usual variables. Each is empty if nothing sets it.
struct HttpRoute {
  std::string proxy;
  std::string no_proxy;
  std::string ca_file;
  std::string ca_folder;
  bool adds_to_system_cas = false;  ///< Else `ca_file` takes their place.

  Authorities authorities(const Authorities& system) const;
};

/// This machine is never reached through a proxy.
HttpRoute route_to(const std::string& url, const Environment& env);

}  // namespace subagentd
