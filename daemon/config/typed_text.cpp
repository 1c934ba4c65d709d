#include "config/typed_text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>

#include "protocol/text.hpp"

namespace subagentd::typed_text {
namespace {

struct Lookalike {
  std::string_view typed;
  std::string_view plain;
  std::string_view name;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"\u00A0", " ", "a no-break space"},  {"\u202F", " ", "a no-break space"}, {"\u3000", " ", "a full-width space"},
    {"\u200B", "", "a zero-width space"}, {"\uFEFF", "", "a byte order mark"}, {"：", ": ", "a full-width colon"},
    {"，", ",", "a full-width comma"},    {"、", ",", "a full-width comma"},   {"［", "[", "a full-width bracket"},
    {"］", "]", "a full-width bracket"},  {"【", "[", "a full-width bracket"}, {"】", "]", "a full-width bracket"},
    {"｛", "{", "a full-width brace"},    {"｝", "}", "a full-width brace"},   {"＊", "*", "a full-width star"},
    {"－", "-", "a full-width hyphen"},   {"–", "-", "a long dash"},           {"“", "\"", "a curly quote"},
    {"”", "\"", "a curly quote"},         {"‘", "'", "a curly quote"},         {"’", "'", "a curly quote"},
});

const Lookalike* lookalike_at(std::string_view text) {
  if (text::is_ascii(text.substr(0, 1))) return nullptr;
  const auto* found = std::ranges::find_if(lookalikes, [&](const auto& each) { return text.starts_with(each.typed); });
  return found == lookalikes.end() ? nullptr : found;
}

bool convert_utf16(std::string& bytes) {
  std::string decoded(bytes.size() * 2, '\0');
  auto* in = bytes.data();
  auto* out = decoded.data();
  auto in_left = bytes.size();
  auto out_left = decoded.size();
  auto* converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  bytes.assign(decoded.data(), out);
  return in_left == 0;
}

}  // namespace

std::optional<std::string> decode(std::string bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (is_utf16 && !convert_utf16(bytes)) return std::nullopt;
  if (bytes.find('\0') != std::string::npos) return std::nullopt;
  if (bytes.starts_with(text::byte_order_mark)) bytes = bytes.substr(text::byte_order_mark.size());
  if (bytes.find('\r') == std::string::npos) return bytes;
  return text::replace_all(text::replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

std::string plain_punctuation(std::string_view text) {
  if (text::is_ascii(text)) return std::string(text);
  std::string plain;
  for (char quote = 0; !text.empty();) {
    const auto* lookalike = quote == 0 ? lookalike_at(text) : nullptr;
    if (text[0] == quote || text[0] == '\n') {
      quote = 0;
    } else if (quote == 0 && (text[0] == '"' || text[0] == '\'')) {
      quote = text[0];
    }
    plain += lookalike != nullptr ? lookalike->plain : text.substr(0, 1);
    text.remove_prefix(lookalike != nullptr ? lookalike->typed.size() : 1);
  }
  return plain;
}

std::string point_out_lookalike(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const auto* found = lookalike_at(text)) return fmt::format(" It holds {}: retype it in ASCII.", found->name);
  }
  return {};
}

std::string_view trim(std::string_view text) {
  for (auto before = std::string_view::npos; text.size() != before;) {
    text = text::trim(text);
    before = text.size();
    if (text.empty() || (text::is_ascii(text.substr(0, 1)) && text::is_ascii(text.substr(before - 1)))) break;
    for (const auto& each : lookalikes) {
      if (!text::trim(each.plain).empty()) continue;
      if (text.starts_with(each.typed)) text.remove_prefix(each.typed.size());
      if (text.ends_with(each.typed)) text.remove_suffix(each.typed.size());
    }
  }
  return text;
}

bool is_typo_of(std::string_view given, std::string_view word) {
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(given, word).in1 - given.begin());
  given.remove_prefix(common);
  word.remove_prefix(common);
  if (given.empty() || word.empty()) return given.size() + word.size() == 1;
  const bool swapped = given.size() > 1 && word.size() > 1 && given[0] == word[1] && given[1] == word[0] &&
                       given.substr(2) == word.substr(2);
  return swapped || given.substr(1) == word.substr(1) || given.substr(1) == word || given == word.substr(1);
}

}  // namespace subagentd::typed_text
