#pragma once

#include "config/yaml.hpp"
#include "permission/rules.hpp"

namespace subagentd {

/// Appends the rules of a map from tool to allow, ask or deny, as in the settings and in our own agent files.
Parsed<void> read_rules(const Yaml& map, std::string_view file, permission::Rules& rules);

}  // namespace subagentd
