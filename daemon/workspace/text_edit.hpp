#pragma once

#include <string>
#include <string_view>

#include "protocol/error.hpp"

/// Changes to a file's bytes. Models write UTF-8 with LF and no byte order mark; the file keeps its own habits.
namespace subagentd {

inline constexpr std::size_t max_edited_file_bytes = 32 << 20;

enum class Occurrences : std::uint8_t { only_one, all };

/// Whether a refusal may quote the file.
enum class Quoting : std::uint8_t { forbidden, allowed };

/// In terms of the text as `read` shows it.
struct TextEdit {
  std::string_view old_text;
  std::string_view new_text;
  Occurrences occurrences = Occurrences::only_one;
};

struct Rewritten {
  std::string bytes;
  std::string remark;  ///< Anything that the model would not expect.
};

/// Every byte stays as it is but those between what the old and the new text start with and end with in common.
Result<Rewritten> replace_text(std::string_view bytes, const TextEdit& edit, Quoting quoting);

/// `new_text` with the encoding, the line ends and the byte order mark of `bytes`.
Result<Rewritten> replace_whole(std::string_view bytes, std::string_view new_text);

}  // namespace subagentd
