#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "permission/script.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission::shell {

/// A word of a command after expansion, with as much as is certain about it.
struct Argument {
  enum class Kind : std::uint8_t {
    literal,
    from_home,  ///< `text` starts with a ~ that stands for the home folder.
    one,        ///< Exactly one word, of unknown text.
    any,        ///< Any number of words.
  };

  std::string text;
  Kind kind = Kind::literal;
  bool starts_plainly = false;  ///< If unknown: no word that it becomes starts with a dash or is an operator of `find`.
  std::string bound;            ///< If unknown: the folder that holds every path it may name, if there is one.
  std::string glob;             ///< If it is one: its names below `bound`, widened so that * is the only wildcard.

  bool known() const { return kind == Kind::literal || kind == Kind::from_home; }
  bool single() const { return kind != Kind::any; }
  bool is(std::string_view wanted) const { return known() && text == wanted; }
  bool may_be_option() const { return known() ? text.size() > 1 && text[0] == '-' : !starts_plainly; }

  Word word() const { return {text, known()}; }
  /// As FileUse has it, where a leading ~ always means the home folder.
  Word path() const { return {kind == Kind::literal && text.starts_with('~') ? "./" + text : text, known()}; }
};

using Arguments = std::span<const Argument>;

/// The `bound` of a process substitution, which names a pipe and no file.
inline constexpr std::string_view stream_bound = "/dev/fd";

/// The `glob` of what may be anything below its `bound`, a link included.
inline constexpr std::string_view anything_below = "**";

/// Collects the pieces of one word, then expands its braces, tilde and globs as bash would.
class WordBuilder {
 public:
  static constexpr std::size_t max_words = 64;

  /// Source text, in which a backslash escapes. Within double quotes it does so only before $ ` " \ and a newline.
  void add_bare(std::string_view source);
  void add_double_quoted(std::string_view source);
  void add_quoted(std::string_view text);
  /// What stands between $' and '.
  void add_ansi_c(std::string_view source);
  void add_home();
  /// The value of a variable, which neither splits nor is a glob.
  void add_value(std::string_view value);
  void add_unknown(Argument::Kind kind);

  /// Nothing if brace expansion could put together a substitution that the source does not show.
  std::optional<std::vector<Argument>> expand(std::string_view as_written) const;

 private:
  /// One character for each of `text_`: how it was written.
  std::string marks_;
  std::string text_;
  bool starts_quoted_ = false;
  bool has_variable_ = false;
};

/// Whether `word` is in a list of words that are separated by spaces.
bool among(std::string_view word, std::string_view list);
using text::contains;
bool contains_any(std::string_view text, std::string_view list);
bool is_number(std::string_view text);
bool is_name_character(char character);
/// Whether it can name a variable, with no subscript.
bool is_name(std::string_view text);
/// The text of a word that has only letters, digits and _-./ and is quoted as a whole if at all. Else empty.
std::string_view plain_text(std::string_view written);
std::string_view base_name(std::string_view path);

}  // namespace subagentd::permission::shell
