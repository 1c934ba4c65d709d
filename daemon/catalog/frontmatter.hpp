#pragma once

#include "catalog/field.hpp"
#include "catalog/source.hpp"

namespace subagentd::catalog {

/// A Markdown file, taken apart.
struct Document {
  enum class Frontmatter : std::uint8_t { none, at_top, below_text };

  Frontmatter frontmatter = Frontmatter::none;
  std::vector<Field> fields;
  std::string body;
  std::int64_t body_line = 1;
  /// Why the file must be refused: a restriction may be lost. `fields` may still tell its name.
  std::optional<Problem> fault;

  const Field* find(Key key) const;
  /// Empty if there is no such field.
  std::string prose(Key key) const;
};

/// Reads the file as its author meant it, whether or not the frontmatter is valid YAML.
Document read_document(std::string bytes, Notes& notes);

/// Says that a field has no effect here.
void report_unused(const Field& field, Notes& notes);

}  // namespace subagentd::catalog
