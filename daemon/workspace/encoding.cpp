#include "workspace/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t sniffed_bytes = 8000;
constexpr std::string_view little_endian_mark = "\xFF\xFE";
constexpr std::string_view big_endian_mark = "\xFE\xFF";

/// A word at a time, since every read of a file passes through here.
std::size_t ascii_length(std::string_view bytes) {
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= bytes.size(); length += sizeof word) {
    std::memcpy(&word, &bytes[length], sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (length < bytes.size() && static_cast<unsigned char>(bytes[length]) < 0x80) ++length;
  return length;
}

std::size_t utf8_length(std::string_view bytes) {
  for (std::size_t length = 0;;) {
    length += ascii_length(bytes.substr(length));
    const auto next = text::character_length(bytes.substr(length));
    if (next == 0) return length;
    length += next;
  }
}

enum class IfIllFormed : std::uint8_t { fail, replace };

std::optional<std::string> convert(std::string_view bytes, const char* from, const char* to, IfIllFormed ill_formed) {
  auto* const opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string converted;
  auto* in = const_cast<char*>(bytes.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast): it only reads.
  std::array<char, 16 << 10> buffer;
  for (auto left = bytes.size(); left > 0;) {
    auto* out = buffer.data();
    auto room = buffer.size();
    const bool is_stuck = iconv(opened, &in, &left, &out, &room) == SIZE_MAX && errno != E2BIG;
    converted.append(buffer.data(), out);
    if (!is_stuck) continue;
    if (ill_formed == IfIllFormed::fail) return std::nullopt;
    converted += text::replacement_character;
    if (left > 0) ++in, --left;
  }
  return converted;
}

const char* byte_order_of(std::string_view bytes) {
  return bytes.starts_with(big_endian_mark) ? "UTF-16BE" : "UTF-16LE";
}

bool is_between(std::string_view bytes, std::size_t at, unsigned char low, unsigned char high) {
  if (at >= bytes.size()) return false;
  const auto byte = static_cast<unsigned char>(bytes[at]);
  return byte >= low && byte <= high;
}

/// The length of the character that `bytes` starts with, in one family of encodings; 0 if it starts with none.
using CharacterLength = std::size_t (*)(std::string_view bytes);

/// GBK, Big5 and the Korean code page fit this shape too.
std::size_t gb18030_length(std::string_view bytes) {
  if (is_between(bytes, 0, 0, 0x80)) return 1;
  if (!is_between(bytes, 0, 0x81, 0xFE)) return 0;
  if (is_between(bytes, 1, 0x40, 0xFE)) return 2;
  return is_between(bytes, 1, '0', '9') && is_between(bytes, 2, 0x81, 0xFE) && is_between(bytes, 3, '0', '9') ? 4 : 0;
}

std::size_t shift_jis_length(std::string_view bytes) {
  if (is_between(bytes, 0, 0, 0x80) || is_between(bytes, 0, 0xA1, 0xDF)) return 1;
  const bool leads = is_between(bytes, 0, 0x81, 0x9F) || is_between(bytes, 0, 0xE0, 0xFC);
  return leads && is_between(bytes, 1, 0x40, 0xFC) ? 2 : 0;
}

bool fits(std::string_view bytes, CharacterLength length_of) {
  while (!bytes.empty()) {
    const auto length = length_of(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

}  // namespace

bool is_binary(std::string_view bytes) { return bytes.substr(0, sniffed_bytes).find('\0') != std::string_view::npos; }
bool is_utf8(std::string_view bytes) { return utf8_length(bytes) == bytes.size(); }

std::string as_shown(std::string_view bytes) {
  std::string shown;
  for (;;) {
    const auto length = utf8_length(bytes);
    shown += bytes.substr(0, length);
    if (length == bytes.size()) return shown;
    shown += text::replacement_character;
    bytes.remove_prefix(length + 1);
  }
}

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with(little_endian_mark) || bytes.starts_with(big_endian_mark);
}

std::optional<std::string> decode_utf16(std::string_view bytes) {
  if (!has_utf16_mark(bytes)) return std::nullopt;
  return convert(bytes, byte_order_of(bytes), "UTF-8", IfIllFormed::fail);
}

std::optional<std::string> encode_utf16_like(std::string_view original, std::string_view text) {
  return convert(text, "UTF-8", byte_order_of(original), IfIllFormed::fail);
}

std::optional<std::string> decode_leniently(std::string_view bytes, const std::string& charset) {
  return convert(bytes, charset.c_str(), "UTF-8", IfIllFormed::replace);
}

std::vector<bool> offsets_inside_characters(std::string_view bytes) {
  // The text may be in any family that it fits. If it fits none, it may be a damaged one of any.
  std::vector<CharacterLength> families{gb18030_length, shift_jis_length};
  auto fitting = families;
  std::erase_if(fitting, [&](CharacterLength family) { return !fits(bytes, family); });
  std::vector<bool> inside(bytes.size() + 1);
  for (const auto length_of : fitting.empty() ? families : fitting) {
    for (std::size_t at = 0; at < bytes.size();) {
      const auto end = at + std::max<std::size_t>(length_of(bytes.substr(at)), 1);
      while (++at < end) inside[at] = true;
    }
  }
  return inside;
}

}  // namespace subagentd
