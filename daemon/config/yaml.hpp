#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/error.hpp"
#include "protocol/json/traits.hpp"

namespace subagentd {

/// Something wrong at a line of a file that people write by hand.
struct Problem {
  std::int64_t line = 1;
  std::string message;
};

template <class T>
using Parsed = tl::expected<T, Problem>;

/// A parsed YAML value that knows its line. Only yaml.cpp sees the YAML library.
struct Yaml {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::int64_t line = 1;
  std::string key;  ///< Of an entry of a map.
  std::string scalar;
  std::vector<Yaml> children;  ///< In the order written.

  /// Refuses what the library would silently misread: a repeated key, a second document, a tag, an unclosed quote.
  static Parsed<Yaml> parse(std::string_view text, std::int64_t first_line = 1);

  /// A problem with this value, which names its key.
  tl::unexpected<Problem> problem(std::string_view what) const;

  Parsed<std::string> text() const;
  /// A list, or one value as a list of one.
  Parsed<std::vector<std::string>> texts() const;
  Parsed<std::int64_t> whole_number(std::int64_t least, std::int64_t most) const;
  Parsed<bool> boolean() const;
  /// An empty value counts as a map with no entries.
  Parsed<std::span<const Yaml>> entries() const;

  /// Which of `choices` the value is, or the key is, by `same_name`.
  Parsed<std::size_t> value_among(std::span<const std::string_view> choices) const;
  Parsed<std::string_view> key_among(std::span<const std::string_view> choices) const;

  template <NamedEnum T>
  Parsed<T> as() const {
    return value_among(names_of(T{})).map([](std::size_t index) { return static_cast<T>(index); });
  }
};

/// Every scalar becomes a string. JSON is YAML too, so it can be parsed again.
std::string json_text(const Yaml& value);

/// Equal but for letter case, spaces, hyphens and underscores: max_steps, maxSteps and Max-Steps are one name.
bool same_name(std::string_view left, std::string_view right);
/// What `same_name` compares.
std::string folded_name(std::string_view name);

/// Puts a parsed value where it belongs.
template <class Target, class Value>
Parsed<void> assign(Target& target, Parsed<Value> value) {
  if (!value) return tl::unexpected(value.error());
  target = std::move(*value);
  return {};
}

/// Calls `read(entry)` for each entry of a map, up to the first problem.
Parsed<void> for_each_entry(const Yaml& map, auto&& read) {
  const auto entries = map.entries();
  if (!entries) return tl::unexpected(entries.error());
  for (const auto& entry : *entries) {
    if (auto outcome = read(entry); !outcome) return outcome;
  }
  return {};
}

}  // namespace subagentd
