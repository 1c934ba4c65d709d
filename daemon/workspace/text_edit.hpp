#pragma once

#include <string>
#include <string_view>

#include "protocol/error.hpp"

/// Changes to a file's bytes. Models write LF and no byte order mark; the file keeps its own habits.
namespace subagentd {

inline constexpr std::size_t max_edited_file_bytes = 32 << 20;

enum class Occurrences : std::uint8_t { only_one, all };

/// Every byte outside the replaced text stays as it is.
Result<std::string> replace_text(std::string_view content, std::string_view old_text, std::string_view new_text,
                                 Occurrences occurrences);

/// `new_content` with the line ends and the byte order mark of `old_content`.
std::string in_style_of(std::string_view old_content, std::string_view new_content);

}  // namespace subagentd
