// Programs that only read and print, each with the options that keep it so. options.hpp explains the lists.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "permission/shell/options.hpp"

namespace subagentd::permission::shell {
namespace {

/// What a program's operands are.
enum class Operands : std::uint8_t {
  text,
  listed,        ///< Paths, of which it sees names and sizes. With none, the current folder.
  files,         ///< Paths, whose content it reads.
  input_output,  ///< A file to read, and then one to write.
  search,        ///< A pattern, unless an option gave one, and then files.
  program,       ///< Likewise, but it is code.
};
using enum Operands;

/// What an option that is not listed might do.
enum class Others : std::uint8_t { anything, only_read };
using enum Others;

struct Reader {
  std::string_view names;
  Operands operands;
  Others others;
  std::string_view options;
  std::string_view recursive;  ///< The options that make it read whole folders; `*` if it always may.
  bool (*only_prints)(std::string_view program) = nullptr;
};

constexpr Reader readers[] = {
    {"arch basename dirname expr groups id nproc seq sleep tr tty uname uptime which whoami", text, only_read, "*"},
    {"date", text, anything, "-uR -I? -d= -r< --utc --rfc-email --iso-8601? --rfc-3339= --date= --reference<"},
    {"hostname", text, anything, "-fs"},
    {"free", text, only_read, "*"},
    {"ls", listed, only_read, "*"},
    {"df readlink realpath stat", listed, only_read, "*"},
    {"du", listed, only_read,
     "-0abchHkLlmPsSx -Bdt= --all --apparent-size --bytes --total --human-readable --summarize --max-depth= "
     "--exclude="},
    // Not -R or -o, which write files. It takes a value from the next word even in the middle of a bundle.
    {"tree", listed, anything,
     "-aACdDfFghiJnpqQrsStuUvx -ILP --dirsfirst --du --gitignore --noreport --prune --charset?"},
    {"base64 cat cmp comm expand fold nl od paste rev tac", files, only_read, "*"},
    {"head tail", files, only_read, "-cn= *"},
    {"cut", files, only_read, "-bcdf= *"},
    {"column", files, only_read, "-cso= *"},
    {"wc", files, only_read, "-clLmw --bytes --chars --lines --max-line-length --words"},
    {"b2sum cksum md5sum sha1sum sha256sum sha512sum", files, only_read, "-btz --binary --tag --text --zero"},
    {"hexdump", files, only_read, "-bcCdovx -ens="},

    {"file", files, anything, "-bhikL --brief --mime --mime-type --mime-encoding --dereference"},
    {"sort", files, anything,
     "-bcCdfghimMnrRsuVz -kt= --numeric-sort --human-numeric-sort --version-sort --reverse --unique --stable "
     "--ignore-case --key= --field-separator="},
    {"uniq", input_output, anything, "-cdDiuz -fsw= --count --repeated --unique --ignore-case"},
    {"diff", files, anything,
     "-abBcEiNpqrstTuwyZ -CIUWx= --brief --recursive --new-file --side-by-side --suppress-common-lines --color? "
     "--unified? --context? --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-case "
     "--strip-trailing-cr --exclude=",
     "*"},
    {"grep egrep fgrep", search, only_read,
     "-0123456789abcEFGhHiIlLnoPqrRsTUvwxzZ -ABCem= -f< --extended-regexp --fixed-strings --perl-regexp --ignore-case "
     "--invert-match --word-regexp --line-regexp --count --files-with-matches --files-without-match --only-matching "
     "--quiet --silent --no-messages --line-number --with-filename --no-filename --null --text --recursive "
     "--line-buffered --color? --colour? --regexp= --file< --max-count= --after-context= --before-context= --context= "
     "--include= --exclude= --exclude-dir= --binary-files=",
     "-r -R --recursive"},
    // Not --pre, --hostname-bin or -z, which run programs.
    {"rg", search, anything,
     "-.0abcFHiIlnNopPqsSuUvwx -ABCEegjmMrtT= -f< --files --type-list --hidden --no-ignore --no-ignore-vcs --no-config "
     "--fixed-strings --ignore-case --smart-case --case-sensitive --word-regexp --line-regexp --invert-match --count "
     "--count-matches --files-with-matches --files-without-match --only-matching --line-number --no-line-number "
     "--with-filename --no-filename --heading --no-heading --column --vimgrep --json --stats --trim --quiet --null "
     "--text --pcre2 --multiline --multiline-dotall --no-messages --pretty --regexp= --file< --glob= --iglob= --type= "
     "--type-not= --max-count= --max-depth= --max-columns= --max-filesize= --after-context= --before-context= "
     "--context= --replace= --sort= --sortr= --color=",
     "*"},
    {"sed", program, anything, "-nErsuz -e= --quiet --silent --regexp-extended --null-data --expression=", "",
     sed_only_prints},
    {"awk gawk mawk", program, anything, "-Fv=", "", awk_only_prints},
    {"jq", program, anything,
     "-acCejMnrRsS --raw-output --raw-input --compact-output --slurp --sort-keys --null-input --exit-status --tab "
     "--arg& --argjson&",
     "", jq_only_prints},
};

/// Removes the pattern or the program from the operands. False if it is unsafe, or if we cannot tell which it is.
bool take_program(const Reader& reader, const Options& options, Arguments& operands) {
  const auto is_safe = [&](const Argument& code) {
    return reader.operands == search ? code.single() : code.known() && reader.only_prints(code.text);
  };
  const bool in_options = reader.names != "jq" && options.has("-e -f --regexp --file --expression --files --type-list");
  if (in_options) {
    return std::ranges::all_of(options.given, [&](const Options::Given& option) {
      return !among(option.name, "-e --expression") || is_safe(option.value);
    });
  }
  if (operands.empty() || !is_safe(operands.front())) return false;
  operands = operands.subspan(1);
  return true;
}

bool operands_change_nothing(const Reader& reader, Arguments operands) {
  if (reader.operands == input_output) return operands.empty() || (operands.size() == 1 && operands[0].single());
  if (reader.names == "hostname") return operands.empty();
  // They follow a --, which tree may have taken for a value.
  if (reader.names == "tree") return std::ranges::none_of(operands, &Argument::may_be_option);
  if (reader.names != "date") return true;
  // Any other operand sets the clock.
  return std::ranges::all_of(operands, [](const Argument& each) { return each.known() && each.text.starts_with('+'); });
}

Sight sight_of(const Reader& reader, const Options& options) {
  if (reader.operands == listed || options.has("--files --type-list")) return Sight::names;
  if (reader.names == "diff" || (reader.operands == search && options.has("-R"))) return Sight::content_through_links;
  return reader.recursive == "*" || options.has(reader.recursive) ? Sight::content_below : Sight::content;
}

/// An unquoted --include=*.c is that option, whatever names it matches.
std::vector<Argument> with_filters_known(Arguments arguments) {
  std::vector<Argument> known(arguments.begin(), arguments.end());
  for (auto& each : known) {
    if (each.is("--")) break;
    const auto option = each.text.substr(0, each.text.find('=') + 1);
    if (!each.glob.empty() && among(option, "--include= --exclude= --exclude-dir= --glob=")) each = {option};
  }
  return known;
}

/// For a program that can do no harm, when we cannot tell its options from its files.
Effects reading_whatever(const Reader& reader, Arguments arguments) {
  Effects effects{.harmless = true};
  if (reader.operands == text) return effects;
  // A glob may match a name that looks like an option, but a name has no slash to lead out of the folder with.
  const bool only_globs_are_unknown =
      std::ranges::all_of(arguments, [](const Argument& each) { return each.known() || !each.bound.empty(); });
  std::vector<Argument> tamed(arguments.begin(), arguments.end());
  for (auto& each : tamed) each.starts_plainly = true;
  const auto options = only_globs_are_unknown ? Options::parse(tamed, reader.options) : std::nullopt;
  const auto sight = reader.operands == listed ? Sight::names : Sight::content;
  if (!options) {
    effects.reads.push_back({{"...", Argument::Kind::any}, sight});
    return effects;
  }
  effects.read(options->files, Sight::content);
  const auto least = reader.operands == search ? Sight::content_below : sight;
  effects.read(options->operands, std::max(least, sight_of(reader, *options)));
  return effects;
}

Effects read_with(const Reader& reader, Arguments arguments) {
  const auto order = among("awk", reader.names) ? Options::Order::options_first : Options::Order::mixed;
  const auto options = Options::parse(arguments, reader.options, order);
  Arguments operands;
  if (options) operands = options->operands;
  const bool has_program = reader.operands == search || reader.operands == program;
  if (!options || (has_program && !take_program(reader, *options, operands))) {
    return reader.others == only_read ? reading_whatever(reader, arguments) : Effects();
  }
  if (!operands_change_nothing(reader, operands)) return {};

  Effects effects{.harmless = true};
  effects.read(options->files, Sight::content);
  if (reader.operands == text) return effects;
  const auto sight = sight_of(reader, *options);
  effects.read(operands, sight);
  if (operands.empty() && sight != Sight::content) effects.reads.push_back({{"."}, sight});
  return effects;
}

}  // namespace

std::optional<Effects> reader_effects(std::string_view name, Arguments arguments) {
  const auto* reader = std::ranges::find_if(readers, [&](const Reader& each) { return among(name, each.names); });
  if (reader == std::end(readers)) return std::nullopt;
  return reader->operands == search ? read_with(*reader, with_filters_known(arguments)) : read_with(*reader, arguments);
}

}  // namespace subagentd::permission::shell
