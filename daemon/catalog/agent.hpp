#pragma once

#include <optional>
#include <string>
#include <vector>

#include "permission/rules.hpp"

namespace subagentd {

/// An agent's definition, whatever dialect its file is in.
struct Agent {
  std::string name;
  std::string description;
  std::string prompt;
  std::string dialect;
  protocol::AgentScope scope = protocol::AgentScope::built_in;
  std::optional<std::string> path;
  protocol::AgentMode mode = protocol::AgentMode::subagent;
  /// With no rules, every tool is available.
  permission::Rules tools;
  std::optional<protocol::Mode> permission_mode;
};

}  // namespace subagentd
