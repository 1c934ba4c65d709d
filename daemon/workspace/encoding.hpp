#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the bytes of a file are, as far as they themselves say. Nothing here guesses an encoding.
namespace subagentd {

/// Whether there is a NUL near the start, which is git's test too.
bool is_binary(std::string_view bytes);
bool is_utf8(std::string_view bytes);

/// As models are shown it: U+FFFD stands for each byte that is not UTF-8.
std::string as_shown(std::string_view bytes);

bool has_utf16_mark(std::string_view bytes);
/// As UTF-8 that begins with a byte order mark. Nothing unless it is well-formed UTF-16 with a mark.
std::optional<std::string> decode_utf16(std::string_view bytes);
/// In the byte order of `original`. Nothing if `text` is not UTF-8.
std::optional<std::string> encode_utf16_like(std::string_view original, std::string_view text);

/// As UTF-8, with U+FFFD for what is ill-formed. Nothing if iconv does not know the charset.
std::optional<std::string> decode_leniently(std::string_view bytes, const std::string& charset);

/// For text in an unknown encoding: whether each offset, up to its size, may lie inside a character. In GB18030, Big5,
/// Shift JIS and their kin, a character's later bytes can look like ASCII.
std::vector<bool> offsets_inside_characters(std::string_view bytes);

}  // namespace subagentd
