#include "protocol/characters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

bool is_harmful(char32_t code) {
  const bool control = (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders;
}

}  // namespace

Character take_character(std::string_view& text) {
  const auto bytes = text::take_character(text);
  const auto length = text::character_length(bytes);
  if (length == 0) return {text::replacement_character, 0xFFFD};
  char32_t code = static_cast<unsigned char>(bytes[0]) & (length == 1 ? 0x7FU : 0x7FU >> length);
  for (const char byte : bytes.substr(1)) code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  return {bytes, code};
}

std::string harmless(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const auto [bytes, code] = take_character(text);
    safe += is_harmful(code) ? fmt::format("\\u{:04x}", static_cast<unsigned>(code)) : bytes;
  }
  return safe;
}

}  // namespace subagentd
