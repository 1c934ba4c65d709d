#include "catalog/field_splitter.hpp"

#include <algorithm>

#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t longest_key = 64;
constexpr std::string_view full_width_colon = "：";
/// Generated descriptions hold example dialogues, whose lines look like fields.
constexpr auto dialogue_words = names("Context", "user", "User", "assistant", "Assistant", "Example", "Examples");

bool is_key_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '_' || byte == '-' || byte == '.' || byte == ' ';
}

using text::contains;

/// `- tools: x`, `**tools**: x` or `tools x`.
bool begins_with_restriction(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("-*`\"' "), line.size()));
  const auto word = line.substr(0, line.find_first_of(" \t:;*`\"'[("));
  return restricts(key_named(word)) && key_named(word) != Key::agents;
}

/// The field whose lines are being gathered, and what they show of where it ends.
class OpenField {
 public:
  explicit OpenField(Field& field) : field_(&field) { look_at(field.source); }

  bool ends_at(const KeyLine& next, std::size_t indent) const {
    const bool is_known = next.key != Key::unknown && next.key != Key::label;
    if (indent > 0) return is_known && is_stray_indent(indent) && (!is_loose_ || restricts(next.key));
    if (field_->key != Key::description) return true;
    if (in_example_) return restricts(next.key) || next.key == Key::model || next.key == Key::name;
    if (is_loose_ || quote_ != 0) return next.key != Key::unknown;
    return opener_ == '"' || opener_ == '\'' || std::ranges::count(dialogue_words, next.spelling) == 0;
  }

  /// Whether a line at the margin can only be more of its text.
  bool takes_any_text() const { return is_loose_ || quote_ != 0; }

  void append(std::string_view line) {
    field_->source.append("\n").append(line);
    if (typed_text::trim(line).empty()) return;
    const auto indent = indent_of(line);
    if (!inner_indent_ && opener_ == 0) inner_indent_ = indent;
    if (!inner_indent_ && (opener_ == '|' || opener_ == '>')) inner_indent_ = indent;
    is_loose_ |= field_->key == Key::description && indent == 0;
    look_at(line);
  }

 private:
  /// Whether a key so indented cannot be part of this field's value.
  bool is_stray_indent(std::size_t indent) const {
    if (inner_indent_) return indent < *inner_indent_ || *inner_indent_ == 0;
    if (opener_ == 0) return field_->key == Key::description || field_->key == Key::name;
    return quote_ == 0 && !in_example_ && !contains("|>{&", {&opener_, 1});
  }

  void look_at(std::string_view line) {
    line = typed_text::trim(line);
    if (line.empty() || line.starts_with('#')) return;
    if (opener_ == 0) {
      opener_ = line[0];
      if (opener_ == '"' || opener_ == '\'') {
        quote_ = opener_;
        line.remove_prefix(1);
      }
    }
    if (quote_ != 0 && (line.ends_with(quote_) || contains(line, std::string{quote_, ' ', '#'}))) quote_ = 0;
    if (field_->key != Key::description || contains("\"'|>", {&opener_, 1})) return;
    is_loose_ |= contains(line, "<example>") || line.ends_with(':');
    const auto last_tag = line.rfind("example>");
    if (last_tag != npos && last_tag > 0) in_example_ = line[last_tag - 1] == '<' && indent_of(line) == 0;
  }

  Field* field_;
  char opener_ = 0;  ///< The first byte of its value.
  char quote_ = 0;   ///< Set while a quote is open.
  std::optional<std::size_t> inner_indent_;
  bool is_loose_ = false;  ///< A description that runs on with no regard for YAML.
  bool in_example_ = false;
};

}  // namespace

std::optional<KeyLine> read_key_line(std::string_view line) {
  line.remove_prefix(indent_of(line));
  const auto start = line.substr(0, longest_key);
  const auto colon = std::min(start.find_first_of(":="), start.find(full_width_colon));
  if (colon == npos) return std::nullopt;
  auto spelling = typed_text::trim(line.substr(0, colon));
  if (spelling.size() > 2 && contains("\"'", spelling.substr(0, 1)) && spelling.back() == spelling.front()) {
    spelling = spelling.substr(1, spelling.size() - 2);
  }
  if (spelling.empty() || spelling.starts_with('-') || !std::ranges::all_of(spelling, is_key_byte)) return std::nullopt;

  const bool is_full_width = line.substr(colon).starts_with(full_width_colon);
  KeyLine found{std::string(spelling), key_named(spelling),
                line.substr(colon + (is_full_width ? full_width_colon.size() : 1))};
  if (found.key == Key::unknown) found.key = key_named(restriction_resembling(spelling));
  const bool is_yaml = line[colon] == ':' && (found.rest.empty() || indent_of(found.rest) > 0);
  if (found.key == Key::unknown && !is_yaml && !is_full_width) return std::nullopt;
  return found;
}

std::size_t indent_of(std::string_view line) {
  const auto content = typed_text::trim(line);
  return content.empty() ? line.size() : static_cast<std::size_t>(content.data() - line.data());
}

Parsed<void> split_fields(std::span<const std::string_view> lines, std::int64_t first_line,
                          std::vector<Field>& fields) {
  std::optional<OpenField> open;
  auto number = first_line - 1;
  for (const auto line : lines) {
    ++number;
    const auto indent = indent_of(line);
    if (auto next = read_key_line(line); next && (!open || open->ends_at(*next, indent))) {
      open.emplace(fields.emplace_back(Field{next->key, std::move(next->spelling), number, std::string(next->rest)}));
      continue;
    }
    const bool is_text = open && open->takes_any_text();
    const bool is_list_item = open && line.starts_with("- ") && fields.back().key != Key::description;
    if ((indent == 0 || !open) && !is_text && !is_list_item && begins_with_restriction(line)) {
      return tl::unexpected(Problem{number, "This line looks like a restriction. Write it as `name: value`."});
    }
    if (open) open->append(line.starts_with('#') && !is_text ? "" : line);
  }
  return {};
}

}  // namespace subagentd::catalog
