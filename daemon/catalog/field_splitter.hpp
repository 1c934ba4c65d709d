#pragma once

#include <span>

#include "catalog/field.hpp"

namespace subagentd::catalog {

/// A line that reads as `key: rest`, at any indent.
struct KeyLine {
  std::string spelling;
  Key key = Key::unknown;  ///< A slip for a restricting key counts as that key.
  std::string_view rest;
};
std::optional<KeyLine> read_key_line(std::string_view line);

/// In bytes. Spaces of every kind count.
std::size_t indent_of(std::string_view line);

/// Cuts the lines of a frontmatter into `fields`. Fails at a line that may be a restriction and belongs to no field.
Parsed<void> split_fields(std::span<const std::string_view> lines, std::int64_t first_line, std::vector<Field>& fields);

}  // namespace subagentd::catalog
