#pragma once

#include "catalog/agent.hpp"
#include "catalog/source.hpp"

namespace subagentd::catalog {

/// Reads a SKILL.md, which every vendor writes alike.
Reading<Skill> read_skill_file(std::string bytes, const Source& source);

}  // namespace subagentd::catalog
