#pragma once

#include "catalog/keys.hpp"
#include "config/yaml.hpp"

namespace subagentd::catalog {

/// One top-level entry of a frontmatter. Each is parsed alone, so that a broken description cannot take `tools` with
/// it.
struct Field {
  Key key = Key::unknown;
  std::string spelling;
  std::int64_t line = 1;
  std::string source;  ///< All that follows the colon, later lines included.

  /// As text for people: what YAML makes of it if it is valid, else what was typed.
  std::string prose() const;
  /// As data, in which full-width punctuation counts as plain.
  Parsed<Yaml> value() const;
  /// As data that holds prose, whose punctuation stays.
  Parsed<Yaml> value_with_prose() const;
};

/// Splits at the commas outside parentheses and quotes, and takes the quotes off each part.
std::vector<std::string> split_at_commas(std::string_view list);

/// The names in a list, or in one string with commas.
Parsed<std::vector<std::string>> names_in(const Yaml& value);

}  // namespace subagentd::catalog
