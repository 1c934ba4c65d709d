#pragma once

#include <string>

#include "base/environment.hpp"

namespace subagentd {

/// How a request gets out and whom it trusts, by the usual variables. Each is empty if nothing sets it.
struct HttpRoute {
  std::string proxy;
  std::string no_proxy;
  std::string ca_file;
  std::string ca_folder;
  bool adds_to_system_cas = false;  ///< Else `ca_file` takes their place.
};

/// This machine is never reached through a proxy.
HttpRoute route_to(const std::string& url, const Environment& env);

}  // namespace subagentd
