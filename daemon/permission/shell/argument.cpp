#include "permission/shell/argument.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

using Kind = Argument::Kind;
constexpr auto npos = std::string_view::npos;

// A bare character is its own mark, so that a search of the marks finds just the ones that bash acts on.
// These stand for the rest. The analysis refuses control characters in the source.
constexpr char quoted = '\1';
constexpr char home = '\2';
constexpr char unknown_text = '\3';
constexpr char unknown_words = '\4';

struct Marked {
  std::string text;
  std::string marks;

  Marked part(std::size_t from, std::size_t count = npos) const {
    return {text.substr(from, count), marks.substr(from, count)};
  }
  Marked operator+(const Marked& other) const { return {text + other.text, marks + other.marks}; }
};

bool has_brace_expansion(std::string_view marks) {
  const auto open = marks.find('{');
  return marks.find('}', std::min(marks.find(',', open), marks.find("..", open))) != npos;
}

/// Expands lists such as a{b,c}{d,e}. False for nested lists, sequences and too many words.
bool expand_braces(const Marked& word, std::vector<Marked>& words) {
  if (!has_brace_expansion(word.marks)) {
    words.push_back(word);
    return !word.text.empty() && words.size() <= WordBuilder::max_words;
  }
  const auto open = word.marks.find('{');
  const auto close = word.marks.find_first_of("{}", open + 1);
  if (word.marks[close] == '{' || word.marks.find(',', open) > close) return false;
  for (auto from = open + 1; from <= close;) {
    const auto to = word.marks.find_first_of(",}", from);
    if (!expand_braces(word.part(0, open) + word.part(from, to - from) + word.part(close + 1), words)) return false;
    from = to + 1;
  }
  return true;
}

std::size_t first_wildcard(std::string_view marks) {
  const auto bracket = marks.find('[');
  return std::min(marks.find_first_of("*?"), marks.find(']', bracket) == npos ? npos : bracket);
}

/// The folder that no match of a glob can leave.
std::string bound_of_glob(std::string_view glob, std::size_t wildcard, bool from_home) {
  const auto folder = glob.substr(0, glob.rfind('/', wildcard) + 1);
  for (auto rest = glob.substr(folder.size()); !rest.empty();) {
    const auto name = text::take_until(rest, '/');
    // Before bash 5.2, .* matches the parent folder too.
    if (name.size() > 1 && name[0] == '.' && contains(".*?[", name.substr(1, 1))) return {};
  }
  if (folder.empty()) return ".";
  return (folder.starts_with('~') && !from_home ? "./" : "") + std::string(folder);
}

/// What ? and brackets match depends on the locale, so each becomes *.
std::string widened_glob(std::string_view glob, std::size_t wildcard) {
  std::string widened;
  for (auto rest = glob.substr(glob.rfind('/', wildcard) + 1); !rest.empty();) {
    auto name = text::replace_all(text::take_until(rest, '/'), "?", "*");
    if (const auto open = name.find('['), close = name.rfind(']'); close != npos && open < close)
      name.replace(open, close + 1 - open, "*");
    if (!name.empty() && name != ".") widened.append(widened.empty() ? "" : "/").append(name);
  }
  return widened;
}

Argument classify(const Marked& word, std::string_view as_written) {
  const std::string_view marks = word.marks;
  const bool from_home = marks == "~" || marks.starts_with("~/") ||
                         (marks.starts_with(home) && (word.text == "~" || word.text.starts_with("~/")));
  const auto rest = marks.substr(from_home ? 1 : 0);
  // Bash also expands a tilde in an argument that looks like an assignment.
  const bool other_tilde = (!from_home && marks.starts_with('~')) ||
                           (is_name(marks.substr(0, marks.find_first_of("+=["))) && contains_any(marks, "=~ :~"));
  const bool splits = rest.find(unknown_words) != npos;
  const bool varies = splits || other_tilde || rest.find(unknown_text) != npos || rest.find(home) != npos;
  const auto wildcard = first_wildcard(marks);
  if (!varies && wildcard == npos) return {word.text, from_home ? Kind::from_home : Kind::literal};

  const char first = word.text[0];
  return {.text = std::string(as_written),
          .kind = splits || wildcard != npos ? Kind::any : Kind::one,
          .starts_plainly = !splits && (from_home || is_name_character(first) || first == '.' || first == '/'),
          .bound = varies ? std::string() : bound_of_glob(word.text, wildcard, from_home),
          .glob = varies ? std::string() : widened_glob(word.text, wildcard)};
}

/// Removes an escape of $'...' from the front of `source`, which starts after the backslash. Nothing for the rare ones
/// and for those that depend on the locale.
std::optional<char> take_escape(std::string_view& source) {
  constexpr std::string_view letters = "abeEfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\33\33\f\n\r\t\v\\'\"?";
  if (source.empty()) return std::nullopt;
  const char letter = source[0];
  if (const auto index = letters.find(letter); index != npos) {
    source.remove_prefix(1);
    return meanings[index];
  }
  const std::size_t hex_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  const auto digits = hex_digits > 0 ? source.substr(1, hex_digits) : source.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, hex_digits > 0 ? 16 : 8);
  if (error != std::errc() || code == 0 || code > 0x7f) return std::nullopt;
  source.remove_prefix(static_cast<std::size_t>(end - source.data()));
  return static_cast<char>(code);
}

}  // namespace

void WordBuilder::add_bare(std::string_view source) {
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] != '\\' || at + 1 == source.size()) {
      text_ += source[at];
      marks_ += source[at];
    } else if (source[++at] != '\n') {
      add_quoted(source.substr(at, 1));
    }
  }
}

void WordBuilder::add_double_quoted(std::string_view source) {
  for (std::size_t at = 0; at < source.size(); ++at) {
    const bool escape = source[at] == '\\' && at + 1 < source.size() && contains("$`\"\\\n", source.substr(at + 1, 1));
    if (!escape || source[++at] != '\n') add_quoted(source.substr(at, 1));
  }
}

void WordBuilder::add_quoted(std::string_view text) {
  // Even empty quotes keep a tilde from expanding.
  if (text.empty() && marks_ == "~") marks_ = quoted;
  text_ += text;
  marks_.append(text.size(), quoted);
  if (text_.empty()) starts_quoted_ = true;
}

void WordBuilder::add_ansi_c(std::string_view source) {
  add_quoted({});
  while (!source.empty()) {
    add_quoted(text::take_until(source, '\\'));
    if (source.empty()) return;
    const auto character = take_escape(source);
    if (!character) return add_unknown(Kind::one);
    add_quoted({&*character, 1});
  }
}

void WordBuilder::add_value(std::string_view value) {
  add_quoted(value);
  has_variable_ = true;
}

void WordBuilder::add_home() {
  has_variable_ = true;
  text_ += '~';
  marks_ += home;
}

void WordBuilder::add_unknown(Kind kind) {
  text_ += '?';
  marks_ += kind == Kind::one ? unknown_text : unknown_words;
}

std::optional<std::vector<Argument>> WordBuilder::expand(std::string_view as_written) const {
  Marked word{text_, marks_};
  if (starts_quoted_ && marks_.starts_with('~')) word.marks[0] = quoted;
  if (!has_brace_expansion(marks_)) return std::vector{classify(word, as_written)};
  if (text_.find_first_of("$`") != npos) return std::nullopt;

  constexpr std::size_t max_expanded_bytes = 1024;
  std::vector<Marked> words;
  // Empty quotes leave no mark, yet decide whether a tilde that braces bring to the front expands.
  const bool doubtful_tilde = marks_.find('~', 1) != npos || marks_.starts_with("~{");
  // Braces expand first, so $a{b,c} is $ab $ac.
  if (text_.size() > max_expanded_bytes || doubtful_tilde || has_variable_ || !expand_braces(word, words)) {
    return std::vector{Argument{std::string(as_written), Kind::any}};
  }
  std::vector<Argument> arguments;
  for (const auto& each : words) arguments.push_back(classify(each, as_written));
  return arguments;
}

bool among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (text::take_until(list, ' ') == word) return true;
  }
  return false;
}

bool contains_any(std::string_view text, std::string_view list) {
  while (!list.empty()) {
    if (contains(text, text::take_until(list, ' '))) return true;
  }
  return false;
}

bool is_number(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == npos; }

bool is_name_character(char character) {
  return character == '_' || (character >= '0' && character <= '9') || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_number(text.substr(0, 1)) && std::ranges::all_of(text, is_name_character);
}

std::string_view plain_text(std::string_view written) {
  if (written.size() > 2 && contains("'\"", written.substr(0, 1)) && written.back() == written.front()) {
    written = written.substr(1, written.size() - 2);
  }
  const auto is_plain = [](char each) { return is_name_character(each) || contains("-./", {&each, 1}); };
  return std::ranges::all_of(written, is_plain) ? written : std::string_view();
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace subagentd::permission::shell
