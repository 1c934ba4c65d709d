#pragma once

#include "catalog/frontmatter.hpp"
#include "permission/rules.hpp"

namespace subagentd::catalog {

struct FieldRules {
  permission::Rules rules;
  /// Entries that the vendor ignores, and that must therefore give nothing.
  permission::Rules limits;
};

inline bool is_denial(const permission::Rule& rule) { return rule.access == permission::Access::deny; }

/// Reads one field about tools: a list, a string with commas, or a map, in any vendor's names.
Parsed<FieldRules> read_field_rules(const Field& field, const Source& source, Notes& notes);

}  // namespace subagentd::catalog
