#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// UTF-8 text, as both ends of the wire handle it. Case means ASCII case.
namespace subagentd::text {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// The length of the well-formed character that `text` starts with; 0 if it starts with none.
std::size_t character_length(std::string_view text);

/// Removes and returns the first character, or the first byte if that begins none.
std::string_view take_character(std::string_view& text);

bool is_ascii(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// At most `bytes` from the start, or from the end, with no character cut in two.
std::string_view head(std::string_view text, std::size_t bytes);
std::string_view tail(std::string_view text, std::size_t bytes);

/// The first line, with an ellipsis if that or `bytes` left something out.
std::string summary(std::string_view text, std::size_t bytes);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool same_ignoring_case(std::string_view left, std::string_view right);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Removes and returns what precedes the first `separator`, or all that is left.
std::string_view take_until(std::string_view& text, char separator);

std::string join(std::span<const std::string_view> parts, std::string_view separator = ", ");

/// What to say after "unknown X": the choice that `given` is a likely typo of, else the choices.
std::string suggest(std::string_view given, std::span<const std::string_view> choices);

}  // namespace subagentd::text
