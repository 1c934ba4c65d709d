#include "tools/web_charset.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"

namespace subagentd::tools {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t searched_bytes = 4096;
constexpr std::string_view label_characters = "abcdefghijklmnopqrstuvwxyz0123456789-_";

/// On the web these labels stand for wider encodings than iconv takes them to.
constexpr auto web_meanings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ascii", "CP1252"},
    {"us-ascii", "CP1252"},
    {"latin1", "CP1252"},
    {"iso-8859-1", "CP1252"},
    {"gb2312", "GB18030"},
    {"gbk", "GB18030"},
    {"x-gbk", "GB18030"},
    {"big5", "BIG5-HKSCS"},
    {"shift_jis", "CP932"},
    {"shift-jis", "CP932"},
    {"x-sjis", "CP932"},
    {"euc-kr", "CP949"},
    {"ks_c_5601-1987", "CP949"},
});

/// The value after `key`, in text that is in lower case.
std::string_view label_after(std::string_view key, std::string_view text) {
  const auto found = text.find(key);
  if (found == npos) return {};
  text.remove_prefix(std::min(text.find_first_not_of(" =\"'", found + key.size()), text.size()));
  return text.substr(0, text.find_first_not_of(label_characters));
}

std::string_view label_in_markup(std::string_view start) {
  if (!text::trim(start).starts_with('<')) return {};
  while (!start.empty()) {
    text::take_until(start, '<');
    const auto tag = text::take_until(start, '>');
    if (!tag.starts_with("meta") && !tag.starts_with("?xml")) continue;
    const auto label = label_after(tag.starts_with("meta") ? "charset" : "encoding", tag);
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    if (!label.empty() && !label.starts_with("utf-16")) return label;
  }
  return {};
}

std::optional<std::string> decode_as(std::string_view label, std::string_view body) {
  if (label.empty()) return std::nullopt;
  if (label == "utf-8") return as_shown(body);
  const auto* wider = std::ranges::find_if(web_meanings, [&](const auto& meaning) { return meaning.first == label; });
  return decode_leniently(body, std::string(wider == web_meanings.end() ? label : wider->second));
}

/// A body that was cut may end in half a character.
bool may_be_utf8(std::string_view body) {
  if (is_utf8(body)) return true;
  const auto all_but_last = text::head(body, body.size() - 1);
  return is_utf8(all_but_last) && !text::is_ascii(all_but_last);
}

}  // namespace

std::string body_as_utf8(std::string_view body, std::string_view content_type) {
  if (body.starts_with(text::byte_order_mark)) return as_shown(body.substr(text::byte_order_mark.size()));
  const auto type = text::lower(content_type);
  const auto start = text::lower(body.substr(0, searched_bytes));
  auto decoded = decode_as(has_utf16_mark(body) ? "utf-16" : label_after("charset", type), body);
  if (!decoded) decoded = decode_as(label_in_markup(start), body);
  if (!decoded && !may_be_utf8(body)) decoded = decode_as("latin1", body);
  return decoded ? std::move(*decoded) : as_shown(body);
}

}  // namespace subagentd::tools
