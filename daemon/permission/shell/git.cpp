// The forms of git that only show things. options.hpp explains the lists.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "permission/shell/options.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

/// Not --output, --ext-diff, --textconv, --show-signature or -O.
constexpr std::string_view history_options =
    "-0123456789abcEFgimpPrRstuwWz -BCMU? -GLnS= --abbrev? --abbrev-commit --after= --all --all-match "
    "--ancestry-path? --author= --before= --boundary --branches? --cached --check --cherry --cherry-pick --color? "
    "--color-moved? --color-words? --committer= --compact-summary --count --date= --date-order --decorate? "
    "--diff-filter= --dirstat? --exit-code --find-copies? --find-renames? --first-parent --follow --format? "
    "--full-history --full-index --function-context --graph --grep= --histogram --ignore-all-space "
    "--ignore-blank-lines --ignore-space-change --invert-grep --left-right --max-count= --merge-base --merges "
    "--minimal --name-only --name-status --no-color --no-decorate --no-ext-diff --no-index --no-merges --no-patch "
    "--no-prefix --no-renames --no-textconv --no-walk? --not --numstat --oneline --parents --patch --patience "
    "--pickaxe-regex --pretty? --quiet --raw --regexp-ignore-case --relative? --relative-date --remotes? --reverse "
    "--shortstat --simplify-by-decoration --since= --skip= --staged --stat? --summary --tags? --topo-order "
    "--unified? --until= --word-diff?";

struct Subcommand {
  std::string_view names;
  std::string_view options;
  /// If it has any, operands would create something unless one of these is given.
  std::string_view listing_options;
};

constexpr Subcommand subcommands[] = {
    {"log show diff diff-tree rev-list whatchanged reflog/show stash/list stash/show", history_options},
    {"status", "-bsvz -u? --short --branch --long --verbose --show-stash --porcelain? --untracked-files? --ignored?"},
    {"blame", "-bceflnpstw -CM? -L= --porcelain --line-porcelain --show-email --show-name --root --date="},
    {"shortlog", "-0123456789cens --all --email --numbered --summary --no-merges --since= --until= --author="},
    {"grep",
     "-acEFhHiIlLnopPqvwWz -ABCem= --cached --untracked --line-number --ignore-case --count --name-only "
     "--files-with-matches --fixed-strings --extended-regexp --word-regexp --heading --break --color? --no-color"},
    {"ls-files",
     "-cdikmostuvz --cached --deleted --modified --others --ignored --stage --unmerged --directory --eol "
     "--exclude-standard --error-unmatch --full-name"},
    {"ls-tree", "-dlrtz --long --name-only --full-name --full-tree --abbrev?"},
    {"cat-file", "-epst"},
    {"rev-parse",
     "-q --quiet --verify --short? --abbrev-ref? --symbolic-full-name --show-toplevel --show-prefix "
     "--show-cdup --git-dir --git-common-dir --absolute-git-dir --is-inside-work-tree "
     "--is-bare-repository --is-shallow-repository"},
    {"describe", "--all --always --tags --long --contains --exact-match --abbrev? --match="},
    {"merge-base", "-a --all --is-ancestor --fork-point"},
    {"show-ref", "-dsq --head --heads --tags --verify --quiet --hash?"},
    {"for-each-ref", "--count= --format= --sort="},
    {"check-ignore", "-nqv --verbose --quiet"},
    {"count-objects", "-vH"},
    {"remote/get-url", "--all --push"},
    {"worktree/list", "-v --porcelain"},
    {"remote", "-v --verbose", "none"},
    {"reflog", history_options, "none"},
    {"branch",
     "-alrv --all --list --remotes --verbose --show-current --no-color --color? --contains? --no-contains? "
     "--merged? --no-merged? --points-at= --sort= --format=",
     "-l --list --contains --no-contains --merged --no-merged --points-at"},
    {"tag", "-l -n? --list --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format=",
     "-l -n --list --contains --no-contains --merged --no-merged --points-at"},
};

/// Takes a subcommand of two words, or else of one.
const Subcommand* take_subcommand(Arguments& words) {
  for (const std::size_t count : {2U, 1U}) {
    if (words.size() < count || !words[0].known() || !words[count - 1].known() || contains(words[0].text, "/"))
      continue;
    const auto name = count == 1 ? words[0].text : words[0].text + "/" + words[1].text;
    const auto* found = std::ranges::find_if(subcommands, [&](const auto& each) { return among(name, each.names); });
    if (found == std::end(subcommands)) continue;
    words = words.subspan(count);
    return found;
  }
  return nullptr;
}

/// An alias that is defined on the spot can be any command.
bool may_define_alias(Arguments arguments) {
  for (std::size_t at = 0; at + 1 < arguments.size(); ++at) {
    const auto& setting = arguments[at + 1];
    if (arguments[at].is("-c") && text::lower(setting.text).starts_with("alias.")) return true;
    if (arguments[at].text.starts_with("--config-env")) return true;
  }
  return false;
}

/// Any operand may be a path, or a revision and a path as in HEAD:.env. Taking a revision for a path does no harm.
std::vector<Argument> paths_in(const Options& options) {
  auto paths = options.operands;
  const auto add_after_colon = [&](const Argument& word) {
    const auto colon = word.text.rfind(':');
    if (word.known() && colon != std::string::npos) paths.push_back({word.text.substr(colon + 1)});
  };
  for (const auto& operand : options.operands) add_after_colon(operand);
  for (const auto& [name, value] : options.given) {
    if (name == "-L") add_after_colon(value);
  }
  return paths;
}

Argument inside(const Argument& folder, const Argument& path) {
  const std::string_view start = path.known() ? path.text : path.bound;
  if (folder.is(".") || start.starts_with('/') || path.kind == Argument::Kind::from_home) return path;
  if (!folder.known() || !path.known()) return {path.text, Argument::Kind::any};
  return {folder.text + "/" + path.text, folder.kind};
}

}  // namespace

Effects git_effects(Arguments arguments) {
  if (may_define_alias(arguments)) return {.runs_unknown = true};
  const auto global = Options::parse(arguments, "-P -C= --no-pager --no-optional-locks", Options::Order::options_first);
  if (!global) return {};
  Arguments rest = global->operands;
  const auto* subcommand = take_subcommand(rest);
  if (subcommand == nullptr) return {};
  // Git reads its options in several passes, so what looks like another option's value may not be one.
  if (std::ranges::any_of(rest, [](const Argument& each) { return each.text.starts_with("--output"); })) return {};
  auto options = Options::parse(rest, subcommand->options);
  if (!options) return {};
  const auto& listing = subcommand->listing_options;
  if (!listing.empty() && !options->operands.empty() && !options->has(listing)) return {};
  const auto is_doubtful = [](const Options::Given& each) { return !each.value.known() && each.value.may_be_option(); };
  if (std::ranges::any_of(options->given, is_doubtful)) return {};

  Argument folder{"."};
  for (const auto& [name, value] : global->given) {
    if (name == "-C" && !value.is("")) folder = inside(folder, value);
  }
  const bool searches = subcommand->names == "grep";
  auto& operands = options->operands;
  if (searches && !options->has("-e") && !operands.empty() && operands[0].single()) operands.erase(operands.begin());
  const auto sight = searches || options->has("--no-index") ? Sight::content_below : Sight::content;
  Effects effects{.harmless = true, .reads = {{folder, searches ? sight : Sight::names}}};
  for (const auto& path : paths_in(*options)) effects.reads.push_back({inside(folder, path), sight});
  return effects;
}

}  // namespace subagentd::permission::shell
