#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Text as people's editors save it and their keyboards type it.
namespace subagentd::typed_text {

/// UTF-8 with no byte order mark and with LF line ends, from that or from UTF-16 with a mark. Nothing if it holds NUL.
std::optional<std::string> decode(std::string bytes);

inline constexpr std::string_view not_text = "This file is not UTF-8 text. Save it as UTF-8.";

/// With full-width punctuation, curly quotes and unusual spaces made plain, except between plain quotes.
std::string plain_punctuation(std::string_view text);

/// A sentence that names the first character that only looks like plain punctuation; empty if there is none.
std::string point_out_lookalike(std::string_view text);

/// Without spaces of any kind at its ends.
std::string_view trim(std::string_view text);

/// One letter is missing, added, changed, or swapped with its neighbour.
bool is_typo_of(std::string_view given, std::string_view word);

}  // namespace subagentd::typed_text
