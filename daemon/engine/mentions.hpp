#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Finding agents and files in what the user wrote. Names may hold spaces, and Chinese puts none around them, so a
/// name is found by trying those that exist, the longest first.
namespace subagentd::mentions {

struct Addressed {
  std::size_t name = 0;  ///< An index into the names.
  std::string text;
};

/// For each name after an @ at the start of a line: the text up to the next such line, after any text that comes
/// before them all. Several names on one line share it. Lines in a code fence do not count.
std::vector<Addressed> addressed(std::string_view message, std::span<const std::string_view> names);

/// Whether the name stands anywhere in the message, as a whole word and in any case. `prefix` must come before it.
bool names(std::string_view message, std::string_view name, std::string_view prefix = "");

/// What follows each # or #file:, as far as it could be a path.
std::vector<std::string_view> files(std::string_view message);
/// Whether `files` would find the whole of this path.
bool can_name_file(std::string_view path);

struct Partial {
  char sigil = '@';        ///< @, / or #.
  std::string_view typed;  ///< From the sigil on.
  std::string_view name;
};

/// The mention, or the /prompt, that an unfinished message ends in.
std::optional<Partial> being_typed(std::string_view message);

}  // namespace subagentd::mentions
