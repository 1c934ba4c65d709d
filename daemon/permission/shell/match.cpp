// Matching the pattern of a rule against an invocation.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

using namespace shell;
using Words = std::span<const Word>;

/// Stands for a space within a word, so that the one word "git status" is not taken for two.
constexpr char inner_space = '\0';

/// A pattern with its quotes removed and one space between words.
std::string normalise(std::string_view pattern, char space_in_word) {
  std::string plain;
  char quote = 0;
  for (const char each : text::trim(pattern)) {
    if (quote == 0 ? each == '"' || each == '\'' : each == quote) {
      quote = quote == 0 ? each : '\0';
    } else if (each == ' ' && quote != 0) {
      plain += space_in_word;
    } else if (each != ' ' || !plain.ends_with(' ')) {
      plain += each;
    }
  }
  return plain;
}

/// Follows every way in which a pattern could match, a word at a time. Each word is followed by a space.
class Matcher {
 public:
  Matcher(std::string_view pattern, char space_in_word)
      : open_ended_(pattern.ends_with('*')), space_in_word_(space_in_word), pattern_(pattern) {
    if (!open_ended_) pattern_ += ' ';
    // "git status *" is now the words "git " and "status ", then anything or nothing.
    reached_.assign(pattern_.size() + 1, 0);
    reach(reached_, 0);
  }

  Match match(const Word& program, Words arguments) && {
    bool certain = true;
    for (std::size_t index = 0; index <= arguments.size(); ++index) {
      if (open_ended_ && accepts()) break;
      const Word& word = index == 0 ? program : arguments[index - 1];
      certain &= word.known;
      if (!(word.known ? take_word(word.text) : take_any_words())) return Match::no;
    }
    if (!accepts()) return Match::no;
    return certain ? Match::yes : Match::maybe;
  }

 private:
  bool accepts() const { return reached_.back() != 0; }

  void reach(std::string& states, std::size_t position) const {
    states[position] = 1;
    while (position < pattern_.size() && pattern_[position] == '*') states[++position] = 1;
  }

  bool take(char character) {
    next_.assign(reached_.size(), 0);
    for (std::size_t at = 0; at < pattern_.size(); ++at) {
      if (reached_[at] == 0) continue;
      if (pattern_[at] == '*') {
        reach(next_, at);
      } else if (pattern_[at] == '?' || pattern_[at] == character) {
        reach(next_, at + 1);
      }
    }
    reached_.swap(next_);
    return reached_.find(1) != std::string::npos;
  }

  bool take_word(std::string_view word) {
    return std::ranges::all_of(word, [&](char each) { return take(each == ' ' ? space_in_word_ : each); }) && take(' ');
  }

  bool take_any_words() {
    for (auto at = reached_.find(1); at < pattern_.size(); ++at) {
      if (pattern_[at] == '*') reach(reached_, at);
      if (pattern_[at] == ' ' || pattern_[at] == '?') reach(reached_, at + 1);
    }
    return true;
  }

  bool open_ended_;
  char space_in_word_;
  std::string pattern_;
  std::string reached_;  ///< A flag for each position in the pattern.
  std::string next_;
};

Match match_words(std::string_view pattern, const Word& program, Words arguments) {
  return Matcher(pattern, ' ').match(program, arguments);
}

bool is_option(const Word& word) { return word.known && word.text.size() > 1 && word.text[0] == '-'; }

/// Also tries the arguments without the options that come before a subcommand, as in `git -C x push`.
Match match_past_options(std::string_view pattern, const Word& program, Words arguments) {
  constexpr std::size_t max_skipped = 32;
  const auto takes_value = [&](const Word& option) {
    return program.text == "git" && among(option.text, "-C -c --git-dir --work-tree --namespace");
  };
  auto best = match_words(pattern, program, arguments);
  auto ceiling = Match::yes;
  for (std::size_t at = 0; at < arguments.size() && best != Match::yes; ++at) {
    if (!is_option(arguments[at])) {
      if (at == 0 || !is_option(arguments[at - 1]) || contains(arguments[at - 1].text, "=")) break;
      if (program.text == "git" && among(arguments[at - 1].text, "-P --no-pager --no-optional-locks")) break;
      if (!takes_value(arguments[at - 1])) ceiling = Match::maybe;
    }
    if (!arguments[at].known || at == max_skipped)
      best = std::max(best, match_words(pattern, program, {{{"", false}}}));
    if (at == max_skipped) break;
    if (takes_value(arguments[at])) continue;
    best = std::max(best, std::min(ceiling, match_words(pattern, program, arguments.subspan(at + 1))));
  }
  return best;
}

/// `option` is long, or one letter.
bool has_option(Words arguments, std::string_view option) {
  const auto is_it = [&](std::string_view given) {
    if (!option.starts_with("--")) return given[1] != '-' && contains(given, option.substr(1));
    return given.size() > 2 && option.starts_with(given.substr(0, given.find('=')));  // Abbreviated, or with a value.
  };
  return std::ranges::any_of(arguments,
                             [&](const Word& word) { return !word.known || (is_option(word) && is_it(word.text)); });
}

/// Of the options that rules are most often written about.
struct Synonyms {
  std::string_view programs;
  std::string_view spellings;
  std::string_view implied_by;
};
constexpr Synonyms synonyms[] = {{"rm", "-r -R --recursive"},
                                 {"cp", "-r -R --recursive", "-a --archive"},
                                 {"chmod chown chgrp", "-R --recursive"},
                                 {"rm cp mv", "-f --force"},
                                 {"git", "-f --force", "-D"},
                                 {"git", "-d --delete", "-D"}};

/// `options` is one word of a pattern.
bool has_options(const Word& program, Words arguments, std::string_view options) {
  const auto name = base_name(program.text);
  const auto has_any = [&](std::string_view list) {
    while (!list.empty()) {
      if (has_option(arguments, text::take_until(list, ' '))) return true;
    }
    return false;
  };
  const auto has = [&](std::string_view option) {
    for (const auto& [programs, spellings, implied_by] : synonyms) {
      if (among(name, programs) && among(option, spellings)) return has_any(spellings) || has_any(implied_by);
    }
    return has_option(arguments, option);
  };
  if (options.starts_with("--")) return has(options);
  if (name == "git" && options == "-D") return has("-d") && has("-f");
  return std::ranges::all_of(options.substr(1), [&](char letter) { return has(std::string{'-', letter}); });
}

/// Whether the options of a pattern are all there, in another order or spelling: `rm -rf *` and `rm x -f -R`.
bool matches_reordered(std::string_view pattern, const Word& program, Words arguments) {
  if (!contains(pattern, " -")) return false;
  std::vector<std::string_view> others;
  while (!pattern.empty()) {
    const auto word = text::take_until(pattern, ' ');
    if (word.size() < 2 || word[0] != '-' || contains_any(word, "* ?")) {
      others.push_back(word);
    } else if (!has_options(program, arguments, word)) {
      return false;
    }
  }
  const auto rest = text::join(others, " ");
  std::vector<Word> operands;
  std::ranges::remove_copy_if(arguments, std::back_inserter(operands), is_option);
  return match_past_options(rest, program, arguments) != Match::no || match_words(rest, program, operands) != Match::no;
}

Match match_program(std::string_view pattern, Words words) {
  const auto arguments = words.subspan(1);
  const auto match_as = [&](std::string_view wanted, const Word& program) {
    const auto match = match_past_options(wanted, program, arguments);
    return match == Match::no && matches_reordered(wanted, program, arguments) ? Match::maybe : match;
  };
  auto best = match_as(pattern, words[0]);
  if (!words[0].known) return best;
  const Word base{std::string(base_name(words[0].text))};
  if (base.text != words[0].text) best = std::max(best, match_as(pattern, base));

  // The program that the pattern names by one path may be reached by another.
  const auto path = pattern.substr(0, pattern.find(' '));
  if (best == Match::no && contains(path, "/") && base_name(path) == base.text) {
    return std::min(Match::maybe, match_as(pattern.substr(path.size() - base.text.size()), base));
  }
  return best;
}

}  // namespace

Match match_command(std::string_view pattern, const Invocation& invocation) {
  const auto plain = normalise(pattern, inner_space);
  if (plain == "*") return Match::yes;
  const Words words = invocation.words;
  if (words.empty()) return Match::no;
  const auto match = Matcher(plain, inner_space).match(words[0], words.subspan(1));
  // scripts/* must not cover scripts/../other.
  const bool climbs = contains(words[0].text, "../") && !contains(plain, "../");
  return invocation.disguised || climbs ? std::min(match, Match::maybe) : match;
}

Match match_command_loosely(std::string_view pattern, const Invocation& invocation) {
  const auto plain = normalise(pattern, ' ');
  const Words words = invocation.words;
  if (words.empty()) return plain == "*" ? Match::yes : Match::no;
  const auto match = match_program(plain, words);
  const auto program = base_name(words[0].text);
  if (!among(program, shell_names) && program != "source" && program != ".") return match;

  // `bash ./deploy x` is `./deploy x`. With -c, the text is judged on its own.
  const auto script = std::ranges::find_if(words.subspan(1), [](const Word& word) {
    return !is_option(word) && !among(word.text, "errexit nounset pipefail xtrace");
  });
  const bool has_text = has_option({words.begin() + 1, script}, "-c");
  return script == words.end() || has_text ? match : std::max(match, match_program(plain, {script, words.end()}));
}

}  // namespace subagentd::permission
