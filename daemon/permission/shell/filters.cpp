// The little languages of sed, awk and jq. Each check accepts a plain subset and refuses the rest.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

class SedScript {
 public:
  explicit SedScript(std::string_view script) : rest_(script) {}

  bool only_prints() {
    // With no w, W, r, R or e among them, it does not matter which of these are addresses, commands or flags.
    for (skip(); !rest_.empty(); skip()) {
      const char command = take();
      if (command == '/') {
        if (!pattern('/')) return false;
      } else if (command != 's' || !substitution()) {
        return false;
      }
    }
    return true;
  }

 private:
  void skip() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of("0123456789$,~+! \t\n;{}=dDgGhHIlnNpPqQx"), rest_.size()));
  }

  char take() {
    if (rest_.empty()) return '\n';
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  bool substitution() {
    const char delimiter = take();
    if (!contains("/|#,@!%", {&delimiter, 1}) || !pattern(delimiter)) return false;
    for (char next = take(); next != delimiter; next = take()) {
      if (next == '\n' || (next == '\\' && take() == '\n')) return false;
    }
    // As a command, i would take the rest of the line for text.
    while (!rest_.empty() && contains("gip", rest_.substr(0, 1))) take();
    return true;
  }

  bool pattern(char delimiter) {
    for (char next = take(); next != delimiter; next = take()) {
      if (next == '\n' || (next == '\\' && take() == '\n') || (next == '[' && !bracket(delimiter))) return false;
    }
    return true;
  }

  /// Versions of sed differ on whether a delimiter in brackets ends the pattern.
  bool bracket(char delimiter) {
    if (rest_.starts_with('^')) take();
    if (rest_.starts_with(']')) take();
    for (char next = take(); next != ']'; next = take()) {
      if (next == '\n' || next == delimiter || (next == '\\' && rest_.starts_with(']'))) return false;
      if (next != '[') continue;
      const auto end = rest_.find(":]");
      if (!rest_.starts_with(':') || end == 0 || end == std::string_view::npos) return false;
      if (!is_name(rest_.substr(1, end - 1))) return false;
      rest_.remove_prefix(end + 2);
    }
    return true;
  }

  std::string_view rest_;
};

}  // namespace

bool sed_only_prints(std::string_view script) { return SedScript(script).only_prints(); }

bool awk_only_prints(std::string_view program) {
  // Only after a print can > be a redirect.
  const bool may_redirect = program.find('>', program.find("print")) != std::string_view::npos;
  return !may_redirect && !contains(text::replace_all(program, "||", ""), "|") &&
         !contains_any(program, "system getline extension @ ARGV ENVIRON SYMTAB \\\n");
}

bool jq_only_prints(std::string_view filter) {
  return !contains_any(text::replace_all(filter, ".env", ""), "env ENV import include modulemeta");
}

}  // namespace subagentd::permission::shell
