#include "catalog/frontmatter.hpp"

#include <algorithm>

#include "catalog/field_splitter.hpp"
#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t max_frontmatter_bytes = 64 << 10;
constexpr std::size_t lines_searched = 40;  // For a frontmatter, or a restriction, that is not where it belongs.
constexpr auto code_fence = "```";

std::int64_t number_of(std::size_t index) { return static_cast<std::int64_t>(index) + 1; }
bool is_blank(std::string_view line) { return typed_text::trim(line).empty(); }
bool is_code_fence(std::string_view line) { return text::trim(line).starts_with(code_fence); }

bool is_fence(std::string_view line) {
  line = typed_text::trim(line);
  if (line.empty() || (line[0] != '-' && text::is_ascii(line.substr(0, 1)))) return false;
  // Word processors turn three hyphens into a long dash.
  const auto plain = text::replace_all(typed_text::plain_punctuation(line.substr(0, line.find(" #"))), "—", "---");
  return plain.starts_with("---") && plain.find_first_not_of("- ") == std::string::npos;
}

/// Stricter than inside a frontmatter, because prose has lines such as "Tools: a hammer".
std::optional<Key> field_among_prose(std::string_view line) {
  const auto found = read_key_line(line);
  if (!found || found->key == Key::unknown || std::islower(static_cast<unsigned char>(found->spelling[0])) == 0) {
    return std::nullopt;
  }
  return found->key;
}

/// Where the lines of the frontmatter are.
struct Block {
  std::size_t first = 0;
  std::size_t end = 0;  ///< The closing fence.
  bool is_below_text = false;
  bool is_in_code_fence = false;
};

std::optional<Block> find_start(Lines lines) {
  Block block;
  for (std::size_t at = 0; at < std::min(lines.size(), lines_searched); ++at) {
    if (is_blank(lines[at])) continue;
    if (is_code_fence(lines[at])) {
      block.is_in_code_fence = !block.is_in_code_fence;
      continue;
    }
    block.first = is_fence(lines[at]) ? at + 1 : at;
    if (!block.is_below_text && (block.first > at || field_among_prose(lines[at]))) return block;
    const bool opens_fields = block.first > at && at + 1 < lines.size() && field_among_prose(lines[at + 1]);
    if (opens_fields && !block.is_in_code_fence) return block;
    block.is_below_text = true;
  }
  return std::nullopt;
}

/// A fence that is indented further than the fields may be part of a description.
std::optional<std::size_t> find_end(Lines lines, std::size_t first, std::size_t margin) {
  for (auto at = first; at < lines.size(); ++at) {
    if (lines[at] == "...") return at;
    if (!is_fence(lines[at])) continue;
    if (indent_of(lines[at]) <= margin + 1 || indent_of(lines[at - 1]) < indent_of(lines[at])) return at;
  }
  return std::nullopt;
}

std::optional<Problem> find_stray_restriction(Lines lines, std::size_t first, const Document& document) {
  const bool only_at_start = document.frontmatter != Document::Frontmatter::none;
  bool in_code = false;
  for (auto at = first; at < std::min(lines.size(), first + lines_searched); ++at) {
    in_code = in_code != is_code_fence(lines[at]);
    if (is_blank(lines[at]) || is_fence(lines[at]) || indent_of(lines[at]) > 0) continue;
    const auto key = field_among_prose(lines[at]);
    if (key && restricts(*key) && !in_code && document.find(*key) == nullptr) {
      return Problem{number_of(at),
                     "This restriction is outside the frontmatter. Move it between two --- lines at the "
                     "top of the file."};
    }
    if (!key && only_at_start) break;
  }
  return std::nullopt;
}

std::optional<std::size_t> find_broken_character(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size();) {
    const auto length = static_cast<unsigned char>(bytes[at]) < 0x80 ? 1 : text::character_length(bytes.substr(at));
    if (length == 0) return at;
    at += length;
  }
  return std::nullopt;
}

/// A frontmatter that is one JSON object.
Parsed<void> split_object(std::string_view object, std::int64_t first_line, std::vector<Field>& fields) {
  return Yaml::parse(object, first_line).and_then([&](const Yaml& map) {
    return for_each_entry(map, [&](const Yaml& entry) -> Parsed<void> {
      fields.push_back({key_named(entry.key), entry.key, entry.line, json_text(entry)});
      return {};
    });
  });
}

Parsed<void> drop_repeats(std::vector<Field>& fields, Notes& notes) {
  std::map<std::string, std::int64_t> first_lines;
  std::vector<Field> kept;
  Parsed<void> outcome;
  for (auto& field : fields) {
    const auto [first, is_new] = first_lines.emplace(folded_name(field.spelling), field.line);
    if (is_new) {
      kept.push_back(std::move(field));
      continue;
    }
    Problem repeat{field.line,
                   fmt::format("\"{}\" is given twice, first on line {}. Keep one.", field.spelling, first->second)};
    if (restricts(field.key)) {
      outcome = tl::unexpected(std::move(repeat));
    } else {
      notes.add(protocol::Severity::warning, std::move(repeat));
    }
  }
  fields = std::move(kept);
  return outcome;
}

std::size_t offset_of(std::string_view line, std::string_view content) {
  return static_cast<std::size_t>(line.data() - content.data());
}

Parsed<void> read_fields(Lines lines, const Block& block, std::size_t margin, Document& document) {
  std::vector<std::string_view> dedented;
  for (const auto line : lines.subspan(block.first, block.end - block.first)) {
    dedented.push_back(line.substr(std::min(indent_of(line), margin)));
  }
  if (!dedented.empty() && dedented.front().starts_with('{')) {
    return split_object(text::join(dedented, "\n"), number_of(block.first), document.fields);
  }
  return split_fields(dedented, number_of(block.first), document.fields);
}

void take_body(std::string_view content, Lines lines, const Block& block, Document& document) {
  auto body = content.substr(offset_of(lines[block.end], content));
  text::take_until(body, '\n');
  document.body_line = number_of(block.end + 1) + std::ranges::count(body.substr(0, indent_of(body)), '\n');
  body = text::trim(body);
  if (block.is_in_code_fence && body.ends_with(code_fence)) body = body.substr(0, body.find_last_not_of('`') + 1);
  if (block.is_in_code_fence && body.starts_with("```\n")) text::take_until(body, '\n');
  document.body = text::trim(body);
  if (block.is_below_text) {
    document.body.insert(0, content.substr(0, offset_of(lines[block.first - 1], content)));
    document.body_line = 1;
  }
}

std::optional<Problem> read_block(std::string_view content, Lines lines, Block block, Document& document,
                                  Notes& notes) {
  const auto rest = lines.subspan(block.first);
  const auto first_field = std::ranges::find_if_not(rest, is_blank);
  const auto margin = first_field == rest.end() ? 0 : indent_of(*first_field);
  const auto end = find_end(lines, block.first, margin);
  block.end = end.value_or(std::min(lines.size(), block.first + lines_searched));
  document.frontmatter = block.is_below_text ? Document::Frontmatter::below_text : Document::Frontmatter::at_top;

  const auto read = read_fields(lines, block, margin, document);
  if (!end) {
    return Problem{number_of(std::max<std::size_t>(block.first, 1) - 1),
                   fmt::format("The frontmatter does not end within {} KiB. Put a --- line after its last field.",
                               max_frontmatter_bytes >> 10)};
  }
  if (!read) return read.error();
  if (const auto unique = drop_repeats(document.fields, notes); !unique) return unique.error();
  if (block.is_below_text) {
    notes.warn(number_of(block.first - 1),
               "Other programs miss a frontmatter that has text above it. Move it to the top.");
  }
  for (const auto& field : document.fields) {
    if (field.key == key_named(field.spelling)) continue;
    notes.warn(field.line, R"("{}" was read as "{}". Correct it.)", field.spelling,
               restriction_resembling(field.spelling));
  }
  take_body(content, lines, block, document);
  return find_stray_restriction(lines, block.end + 1, document);
}

}  // namespace

const Field* Document::find(Key key) const {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : &*found;
}

std::string Document::prose(Key key) const {
  const auto* field = find(key);
  return field == nullptr ? std::string() : field->prose();
}

Document read_document(std::string bytes, Notes& notes) {
  const auto content = typed_text::decode(std::move(bytes));
  if (!content) return {.fault = Problem{1, std::string(typed_text::not_text)}};
  std::vector<std::string_view> lines;
  for (std::string_view rest = *content; !rest.empty() && content->size() - rest.size() < max_frontmatter_bytes;) {
    lines.push_back(text::take_until(rest, '\n'));
    if (lines.back().size() > max_frontmatter_bytes) lines.pop_back();
  }

  Document document;
  if (const auto block = find_start(lines)) {
    document.fault = read_block(*content, lines, *block, document, notes);
  } else {
    document.body = text::trim(*content);
    document.fault = find_stray_restriction(lines, 0, document);
  }
  if (const auto broken = find_broken_character(*content)) {
    Problem problem{1 + std::ranges::count(content->substr(0, *broken), '\n'), std::string(typed_text::not_text)};
    if (problem.line < document.body_line) {
      document.fault = std::move(problem);
    } else {
      notes.add(protocol::Severity::warning, std::move(problem));
    }
  }
  return document;
}

void report_unused(const Field& field, Notes& notes) {
  if (field.key == Key::label || field.key == Key::argument_hint) {
    notes.inform(field.line, "\"{}\" is not used here.", field.spelling);
  } else if (field.key != Key::unknown) {
    notes.warn(field.line, "\"{}\" is not acted on here, so it has no effect.", field.spelling);
  } else {
    constexpr auto usual = names("name", "description", "mode", "model", "effort", "knowledge", "skills", "handoffs",
                                 "background", "tools", "agents", "budget");
    const auto guess = text::suggest(field.spelling, usual);
    notes.warn(field.line, "\"{}\" is not a known field, so it has no effect.{}{}", field.spelling,
               guess.ends_with('?') ? ' ' + guess : "",
               text::is_ascii(field.spelling) ? "" : " Field names are English words in ASCII letters.");
  }
}

}  // namespace subagentd::catalog
