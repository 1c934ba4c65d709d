#include "permission/shell/variables.hpp"

#include <algorithm>

#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

/// They change how programs word their output, and not what they do.
constexpr std::string_view cosmetic =
    "CI CLICOLOR COLUMNS DEBUG FORCE_COLOR LINES NODE_ENV NO_COLOR PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED "
    "RUST_BACKTRACE RUST_LOG TERM TZ VERBOSE LC_COLLATE LC_NUMERIC LC_TIME";

/// Bash expands these as code, or evaluates what is assigned to them. So too with many that start with BASH.
constexpr std::string_view evaluated_by_bash =
    "ENV PS0 PS1 PS2 PS4 PROMPT_COMMAND MAILPATH MAILCHECK SHELLOPTS RANDOM SRANDOM SECONDS OPTIND HISTCMD LINENO";

/// In other encodings, a quote or a backslash can be part of a character.
bool sets_plain_locale(const Assignment& assignment) {
  const auto& value = assignment.value;
  return among(assignment.name, "LANG LC_ALL") && (value == "C" || value == "POSIX" || value.ends_with(".UTF-8"));
}

/// By convention, these names and those with no capitals are not in the environment. Bash itself sets _.
bool is_scripts_own(std::string_view name) {
  if (among(name, "D DIR F FILE N OUT SRC")) return true;
  return name != "_" && text::lower(name) == name && !name.ends_with("_proxy") && !name.starts_with("npm_");
}

}  // namespace

Influence influence_of(const Assignment& assignment) {
  const std::string_view name = assignment.name;
  if (!is_name(name) || name.starts_with("BASH") || among(name, evaluated_by_bash)) return Influence::runs_code;
  const bool inert = among(name, cosmetic) || sets_plain_locale(assignment) ||
                     (!assignment.exported && (name == "_" || is_scripts_own(name)));
  return inert ? Influence::none : Influence::on_programs;
}

void Arithmetic::note(const Assignment& assignment) {
  if (!assignment.number) holding_text_.insert(assignment.name);
}

bool Arithmetic::note_expression(std::string_view source) {
  const auto unquoted = text::replace_all(source, "\"", "");
  std::string_view rest = unquoted;
  const auto take_name = [&] {
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    rest.remove_prefix(name.size());
    return name;
  };
  const auto take = [&](std::string_view start) {
    const bool found = rest.starts_with(start);
    if (found) rest.remove_prefix(start.size());
    return found;
  };
  while (!rest.empty()) {
    if (contains(" \t\n+-*/%<>=!&|^~?:,;()", rest.substr(0, 1))) {
      rest.remove_prefix(1);
      continue;
    }
    if (take("${#")) {
      if (take_name().empty() || !(take("}") || take("[@]}"))) return false;
    } else if (!take("$?") && !take("$#")) {
      const bool braced = take("${");
      const bool expanded = braced || take("$");
      const auto name = take_name();
      if (name.empty() || (braced && !take("}"))) return false;
      if (is_name(name) ? !is_scripts_own(name) : expanded) return false;
      if (is_name(name)) evaluated_.emplace(name);
    }
    // Operands that touch would spell another name.
    if (!rest.empty() && (rest[0] == '$' || is_name_character(rest[0]))) return false;
  }
  return true;
}

std::optional<std::string> Arithmetic::doubtful_variable() const {
  const auto found = std::ranges::find_if(evaluated_, [&](const auto& name) { return holding_text_.contains(name); });
  return found == evaluated_.end() ? std::nullopt : std::optional(*found);
}

void Constants::define(const Assignment& assignment) {
  if (is_scripts_own(assignment.name)) values_.emplace(assignment.name, assignment.value);
}

const std::string* Constants::use(std::string_view name) {
  const auto found = values_.find(name);
  if (found == values_.end()) return nullptr;
  used_ = true;
  return &found->second;
}

bool Constants::may_have_changed(const Arithmetic& arithmetic) const {
  return changed_ || std::ranges::any_of(values_, [&](const auto& each) { return arithmetic.evaluates(each.first); });
}

}  // namespace subagentd::permission::shell
