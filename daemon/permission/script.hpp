#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocol/error.hpp"

/// What a command line would do, as far as that can be known before it runs.
namespace subagentd::permission {

struct Word {
  std::string text;   ///< With quotes and escapes removed; as it was written if it is not known.
  bool known = true;  ///< False if it has an expansion, so that it may turn out to be any words, or none.
};

/// One program that would run, with its arguments. A wrapper, such as `timeout 5 make`, gives two: itself and `make`.
struct Invocation {
  std::vector<Word> words;
  /// Known to change nothing and to run nothing else, given that what it wraps and the files that it names are judged
  /// on their own.
  bool harmless = false;
  /// It may not do what its words suggest, as with PATH=. or LD_PRELOAD=x before it, so no narrow `allow` covers it.
  bool disguised = false;
};

struct FileUse {
  Word path;  ///< Absolute, relative to where the line starts, or from ~/. A `cd` before it is accounted for.
  bool recursive = false;      ///< It reads the content of the files below, as `grep -r` does.
  bool follows_links = false;  ///< Those that it finds below, as `grep -R` does.
  std::string glob;            ///< If it is not empty, only what this matches in the folder is read. See Argument.
};

struct Script {
  std::vector<Invocation> invocations;
  std::vector<FileUse> reads;   ///< By redirects, and by harmless invocations.
  std::vector<FileUse> writes;  ///< By redirects.
};

/// Gives what `shfmt -ln bash --to-json` prints for a text, or why it does not parse.
using SyntaxReader = std::function<Result<std::string>(std::string_view text)>;

/// Never fails: what it cannot make out becomes an invocation of one unknown word.
Script analyse(std::string_view command_line, const SyntaxReader& read_syntax);

enum class Match : std::uint8_t { no, maybe, yes };

/// A pattern that ends in " *" also matches the bare command. `maybe` is for unknown words that could make it match.
Match match_command(std::string_view pattern, const Invocation& invocation);
/// For `deny` and `ask`: also by the program's base name, so that `deploy *` catches `./bin/deploy`.
Match match_command_loosely(std::string_view pattern, const Invocation& invocation);

}  // namespace subagentd::permission
