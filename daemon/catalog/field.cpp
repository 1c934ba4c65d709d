#include "catalog/field.hpp"

#include <algorithm>

#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

constexpr auto npos = std::string_view::npos;

bool has_any(std::string_view text, std::string_view bytes) { return text.find_first_of(bytes) != npos; }
bool begins_with_any(std::string_view text, std::string_view bytes) { return has_any(text.substr(0, 1), bytes); }

/// "# note" is a comment, and "#41" is not.
std::string_view without_comment(std::string_view line) {
  for (auto at = line.find('#'); at != npos; at = line.find('#', at + 1)) {
    const bool stands_alone = (at == 0 || has_any(line.substr(at - 1, 1), " \t")) &&
                              (at + 1 == line.size() || has_any(line.substr(at + 1, 1), " \t"));
    if (stands_alone) return text::trim(line.substr(0, at));
  }
  return line;
}

std::string_view without_quotes(std::string_view text) {
  constexpr auto quotes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}});
  for (const auto& [open, close] : quotes) {
    if (!text.starts_with(open)) continue;
    const auto rest = text.substr(open.size());
    if (rest.ends_with(close)) return rest.substr(0, rest.size() - close.size());
    if (rest.find(close) == npos) return rest;
  }
  return text;
}

/// Most values are this simple, and the YAML library would take most of the time that loading takes.
bool is_simply_quoted(std::string_view text) {
  return begins_with_any(text, "\"'") && text.find(text[0], 1) == text.size() - 1 && !has_any(text, "\\\n");
}

/// Joins lines as YAML joins those of a plain value.
std::string fold_lines(std::string_view lines) {
  std::string folded;
  for (char separator = ' '; !lines.empty();) {
    auto line = typed_text::trim(text::take_until(lines, '\n'));
    // A line that is no YAML anyway has no comment either.
    if (const auto kept = without_comment(line); kept.find(": ") == npos) line = kept;
    if (!line.empty() && !folded.empty()) folded += separator;
    folded += line;
    separator = line.empty() ? '\n' : ' ';
  }
  return folded;
}

bool is_alias(std::string_view text) {
  return text.size() > 1 && text[0] == '*' && std::isalnum(static_cast<unsigned char>(text[1])) != 0;
}

std::string quoted(std::string_view text) { return fmt::format("'{}'", text::replace_all(text, "'", "''")); }

std::string mend_value(std::string_view value) {
  if (begins_with_any(value, "[{|>&#") || is_alias(value) || value.empty()) return std::string(value);
  if (begins_with_any(value, "\"'")) {
    const bool has_apostrophe = value.starts_with('\'') && value.ends_with('\'') && value.find("''") == npos;
    return has_apostrophe ? quoted(without_quotes(value)) : std::string(value);
  }
  return quoted(without_comment(value));
}

/// Adds the quotes that people leave out, and indents with spaces.
std::string mend_line(std::string_view line) {
  auto rest = text::trim(line);
  if (rest.empty() || rest.starts_with('#')) return {};
  auto mended = text::replace_all(line.substr(0, line.find_first_not_of(" \t")), "\t", "    ");
  const bool is_item = rest.starts_with("- ");
  if (is_item) {
    mended += "- ";
    rest = text::trim(rest.substr(2));
  }
  const auto after_quotes = begins_with_any(rest, "\"'") ? rest.find(rest[0], 1) : 0;
  const auto colon = (std::string(rest) + ' ').find(": ", after_quotes);
  if (colon == npos || begins_with_any(rest, "[{")) return mended + (is_item ? mend_value(rest) : std::string(rest));
  const auto key = rest.substr(0, colon);
  return fmt::format("{}{}: {}", mended, key.starts_with('*') ? quoted(key) : key,
                     mend_value(text::trim(rest.substr(colon + 1))));
}

Parsed<Yaml> parse_entry(std::string_view source, std::int64_t line) {
  return Yaml::parse(fmt::format("key: {}", source), line).and_then([&](Yaml root) -> Parsed<Yaml> {
    if (root.children.size() == 1) return std::move(root.children.front());
    return tl::unexpected(Problem{root.children.empty() ? line : root.children[1].line,
                                  "This line is not a field. Write it as `name: value`, or indent it."});
  });
}

/// YAML would cut `[Agent(a, b)]` in two, and refuse `[*]`.
std::optional<Yaml> read_flat_list(std::string_view text, std::int64_t line) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  const auto inside = text.substr(1, text.size() - 2);
  if (has_any(inside, "[]{}#\\") || inside.find(": ") != npos || inside.find("''") != npos) return std::nullopt;
  Yaml list{.kind = Yaml::Kind::list};
  for (auto& item : split_at_commas(inside)) {
    list.children.push_back({.kind = Yaml::Kind::scalar, .line = line, .scalar = std::move(item)});
  }
  return list;
}

Parsed<Yaml> read_value(std::string_view source, std::int64_t line) {
  const auto whole = text::trim(source);
  if (is_simply_quoted(whole)) return Yaml{.kind = Yaml::Kind::scalar, .scalar = std::string(without_quotes(whole))};
  const bool on_first_line = !has_any(source.substr(0, source.find_last_not_of(" \t\n") + 1), "\n");
  if (on_first_line && !whole.empty() && !begins_with_any(whole, "[{\"'|>&#") && !is_alias(whole)) {
    return Yaml{.kind = Yaml::Kind::scalar, .scalar = std::string(text::trim(whole.substr(0, whole.find(" #"))))};
  }
  if (auto list = read_flat_list(on_first_line ? without_comment(whole) : whole, line)) return std::move(*list);

  auto strict = parse_entry(source, line);
  if (strict) return strict;
  std::string mended(text::take_until(source, '\n'));
  while (!source.empty()) mended.append("\n").append(mend_line(text::take_until(source, '\n')));
  auto lenient = parse_entry(mended, line);
  return lenient ? std::move(lenient) : std::move(strict);
}

Parsed<Yaml> read_as_entry(const Field& field, std::string_view source) {
  return read_value(source, field.line).map([&](Yaml value) {
    value.key = field.spelling;
    value.line = field.line;
    return value;
  });
}

}  // namespace

std::string Field::prose() const {
  auto whole = typed_text::trim(source);
  if (is_simply_quoted(whole)) return std::string(typed_text::trim(without_quotes(whole)));
  if (begins_with_any(whole, "\"'|>")) {
    const auto strict = parse_entry(source, line);
    if (strict && strict->kind == Yaml::Kind::scalar) return std::string(typed_text::trim(strict->scalar));
  }
  if (auto rest = whole; begins_with_any(whole, "|>") && text::trim(text::take_until(rest, '\n')).size() <= 3) {
    whole = rest;
  }
  return std::string(without_quotes(fold_lines(whole)));
}

Parsed<Yaml> Field::value() const { return read_as_entry(*this, typed_text::plain_punctuation(source)); }

Parsed<Yaml> Field::value_with_prose() const { return read_as_entry(*this, source); }

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> parts;
  while (!(list = text::trim(list)).empty()) {
    const auto closing_quote = begins_with_any(list, "\"'") ? list.find(list[0], 1) : npos;
    auto end = closing_quote == npos ? 0 : closing_quote;
    for (int depth = 0; end < list.size() && (list[end] != ',' || depth > 0); ++end) {
      depth += static_cast<int>(list[end] == '(') - static_cast<int>(list[end] == ')');
    }
    const auto part = text::trim(without_quotes(text::trim(list.substr(0, end))));
    if (!part.empty()) parts.emplace_back(part);
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return parts;
}

Parsed<std::vector<std::string>> names_in(const Yaml& value) {
  if (value.kind == Yaml::Kind::map) return value.problem("must be a list of names, such as [one, two].");
  if (value.kind == Yaml::Kind::list) return value.texts();
  return split_at_commas(value.scalar);
}

}  // namespace subagentd::catalog
