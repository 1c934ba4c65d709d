#pragma once

#include "config/mcp_definition.hpp"
#include "platform/spawn.hpp"
#include "platform/url.hpp"

namespace subagentd::mcp {

/// What it takes to reach one server from one workspace: its definition, with the variables of one client. It holds
/// secrets, so it is never stored or logged.
struct Launch {
  McpDefinition definition;
  std::string workspace;
  Command command;  ///< With a URL, only its `env` is set, for proxies and certificates.
  std::optional<Url> url;
  std::vector<std::string> headers;
  /// The same for two launches that may share a server. What they merely inherit is no part of it.
  std::string identity;
  std::vector<std::string> secrets;

  /// `keyless` is `env` without the providers' keys. Blocks.
  static Result<Launch> prepare(const McpDefinition& definition, const std::string& workspace, const Environment& env,
                                const Environment& keyless);

  /// For what a server has said, which may quote what it was given.
  std::string without_secrets(std::string said) const;
};

}  // namespace subagentd::mcp
