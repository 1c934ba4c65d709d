#include "base/event_parser.hpp"

#include <charconv>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t escape_bytes = 6;

enum class Half : std::uint8_t { neither, first, second };

Half half_at(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= escape_bytes && text.starts_with("\\u"))
    std::from_chars(&text[2], text.data() + escape_bytes, unit, 16);
  if (unit >= 0xD800 && unit < 0xDC00) return Half::first;
  return unit >= 0xDC00 && unit < 0xE000 ? Half::second : Half::neither;
}

}  // namespace

Result<JsonDocument> EventParser::parse(std::string_view data) {
  auto document = JsonDocument::parse(data);
  return document ? document : JsonDocument::parse(mend(data));
}

std::string EventParser::mend(std::string_view data) {
  std::string mended;
  const auto take = [&](std::size_t bytes) {
    const auto taken = data.substr(0, bytes);
    data.remove_prefix(taken.size());
    return taken;
  };
  const auto replace = [&](std::size_t bytes) {
    take(bytes);
    mended += text::replacement_character;
  };
  while (!data.empty()) {
    const auto half = half_at(data);
    const auto length = data.starts_with("\\\\") ? 2 : text::character_length(data);
    if (length == 0) {
      replace(1);
    } else if (half == Half::neither) {
      mended += take(length);
    } else if (half == Half::first && half_at(data.substr(escape_bytes)) == Half::second) {
      mended += take(2 * escape_bytes);
    } else if (half == Half::first && data.substr(escape_bytes).starts_with('"')) {
      first_half_ = take(escape_bytes);
    } else if (half == Half::second && !first_half_.empty() && mended.ends_with('"')) {
      mended.append(std::exchange(first_half_, "")).append(take(escape_bytes));
    } else {
      replace(escape_bytes);
    }
  }
  return mended;
}

}  // namespace subagentd
