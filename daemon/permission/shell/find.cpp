#include <algorithm>

#include "permission/shell/effects.hpp"

namespace subagentd::permission::shell {
namespace {

constexpr std::string_view plain_words =
    "( ) ! , -a -and -o -or -not -true -false -empty -executable -readable -writable -nouser -nogroup -print -print0 "
    "-ls -prune -quit -depth -daystart -mount -xdev -noleaf";
constexpr std::string_view words_with_value =
    "-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type -xtype -size "
    "-perm "
    "-user -group -uid -gid -links -inum -amin -atime -cmin -ctime -mmin -mtime -newer -anewer -cnewer -newermt "
    "-samefile -fstype -maxdepth -mindepth -printf";

bool is_path(const Argument& word) { return !word.may_be_option() && !word.is("(") && !word.is("!"); }

/// Whether only plain files pass an expression that ends here. A `-type f` inside brackets is not counted.
bool passes_only_files(Arguments expression) {
  bool only_files = false;
  int depth = 0;
  bool is_negated = false;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const auto& word = expression[at].text;
    if (among(word, "-exec -execdir -ok -okdir")) return false;  // Its words may look like anything.
    if (among(word, words_with_value)) ++at;
    if (depth == 0 && !is_negated && word == "-type" && at < expression.size() && expression[at].is("f"))
      only_files = true;
    if (depth == 0 && among(word, "-o -or ,")) only_files = false;
    if (among(word, "( )")) depth += word == "(" ? 1 : -1;
    is_negated = among(word, "! -not");
  }
  return only_files;
}

/// What {} stands for.
Argument found_in(Arguments folders, Arguments expression) {
  const bool bounded = folders.size() == 1 && folders[0].known();
  return {"{}", Argument::Kind::any, true, bounded ? folders[0].path().text : std::string(),
          std::string(passes_only_files(expression) ? "" : anything_below)};
}

/// Takes the command of an -exec, up to its end. Nothing if an unknown word might be that end.
std::optional<std::vector<Argument>> take_command(Arguments& rest, const Argument& found, bool may_batch) {
  std::vector<Argument> command;
  while (!rest.empty()) {
    const Argument& word = rest.front();
    rest = rest.subspan(1);
    if (word.is(";") || (may_batch && word.is("+") && !command.empty() && command.back().text == "{}")) return command;
    if (!word.known() && !word.starts_plainly) break;
    if (word.is("{}")) {
      command.push_back(found);
    } else {
      command.push_back(word.known() && !contains(word.text, "{}") ? word : Argument{word.text, Argument::Kind::any});
    }
  }
  return std::nullopt;
}

}  // namespace

Effects find_effects(Arguments arguments) {
  Effects effects{.harmless = true};
  while (!arguments.empty() && arguments[0].known() && among(arguments[0].text, "-H -L -P")) {
    effects.harmless &= !arguments[0].is("-L");  // Links may lead anywhere.
    arguments = arguments.subspan(1);
  }
  std::vector<Argument> folders(arguments.begin(), std::ranges::find_if_not(arguments, is_path));
  auto rest = arguments.subspan(folders.size());
  if (folders.empty()) folders.push_back({"."});
  effects.read(folders, Sight::names);

  bool lost = false;  // Past a word whose number of values we do not know.
  while (!rest.empty()) {
    const Argument& word = rest.front();
    rest = rest.subspan(1);
    if (!word.known()) {
      effects.harmless = false;
      effects.runs_unknown |= word.may_be_option();
    } else if (among(word.text, "-exec -execdir -ok -okdir")) {
      const auto found = found_in(folders, {&arguments[folders.size()], &word});
      auto command = take_command(rest, found, word.text.starts_with("-exec"));
      effects.runs_unknown |= lost || !command;
      if (command) effects.commands.push_back(std::move(*command));
      if (word.text.ends_with("dir")) effects.place = Effects::Place::unknown_folder;
    } else if (!lost && among(word.text, words_with_value) && !rest.empty() && rest.front().single()) {
      rest = rest.subspan(1);
    } else if (!among(word.text, plain_words)) {
      effects.harmless = false;
      lost |= word.text != "-delete";
    }
  }
  return effects;
}

}  // namespace subagentd::permission::shell
