#pragma once

#include <string>
#include <string_view>

/// Text a character at a time, for showing it to people.
namespace subagentd {

struct Character {
  std::string_view bytes;
  char32_t code;
};

/// Removes the first character. A byte that is not UTF-8 comes out as U+FFFD.
Character take_character(std::string_view& text);

/// Control characters, and those that reorder text, are spelt out. Line ends and tabs stay.
std::string harmless(std::string_view text);

}  // namespace subagentd
