// The builtins of bash. Many take a variable's name, and a subscript in that name, as in a[$(command)], is evaluated.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "permission/shell/options.hpp"

namespace subagentd::permission::shell {
namespace {

std::optional<Options> leading_options(Arguments arguments, std::string_view list) {
  return Options::parse(arguments, list, Options::Order::options_first);
}

Effects setting_variables(Arguments names) {
  Effects effects{.harmless = true};
  for (const auto& name : names) effects.assignments.push_back({name.known() ? name.text : std::string()});
  return effects;
}

Effects cd(Arguments arguments) {
  const auto options = leading_options(arguments, "-L");
  if (!options || options->operands.size() > 1) return {.new_folder = Argument{"", Argument::Kind::one}};
  auto folder = options->operands.empty() ? Argument{"~", Argument::Kind::from_home} : options->operands[0];
  if (!folder.known() || folder.is("-")) folder = {folder.text, Argument::Kind::one};
  return {.harmless = true, .reads = {{folder, Sight::names}}, .new_folder = folder};
}

Effects test(Arguments arguments) {
  bool may_follow_v = false;
  for (const auto& argument : arguments) {
    const bool may_have_subscript = !argument.known() || contains(argument.text, "[");
    const bool may_be_both = !argument.single() && argument.may_be_option();
    if (may_be_both || (may_follow_v && may_have_subscript)) return {.runs_unknown = true};
    may_follow_v = argument.known() ? argument.is("-v") : argument.may_be_option();
  }
  return {.harmless = true};
}

Effects print_formatted(Arguments arguments) {
  if (!arguments.empty() && arguments[0].known() && !arguments[0].text.starts_with("-v")) {
    // %n stores a count in the variable that its argument names.
    const std::string_view format = arguments[arguments.size() > 1 && arguments[0].is("--") ? 1 : 0].text;
    bool in_directive = false;
    for (const char character : format) {
      if (in_directive && character == 'n') return {.changes_meanings = true};
      in_directive = in_directive ? contains("#'-+ .*0123456789hjlLtz", {&character, 1}) : character == '%';
    }
    return {.harmless = !arguments[0].is("--") || arguments.size() == 1 || arguments[1].known()};
  }
  const auto options = leading_options(arguments, "-v=");
  if (!options) return {.runs_unknown = true};
  Effects effects;
  for (const auto& option : options->given)
    effects.assignments.push_back({option.value.known() ? option.value.text : ""});
  return effects;
}

Effects read_line(Arguments arguments) {
  const auto options = leading_options(arguments, "-rs -adnNptu=");
  if (!options) return {.runs_unknown = true};
  auto names = options->operands;
  if (const auto* array = options->find("-a")) names.push_back(*array);
  return setting_variables(names);
}

Effects names_after(Arguments arguments, std::string_view list) {
  const auto options = leading_options(arguments, list);
  return options ? setting_variables(options->operands) : Effects{.runs_unknown = true};
}

Effects declare(std::string_view name, Arguments arguments) {
  // Not -i, -n, -a or -A: with those, values are evaluated.
  const auto options = leading_options(arguments, "-grx");
  if (!options) return {.runs_unknown = true};
  Effects effects{.harmless = !options->operands.empty()};
  for (const auto& operand : options->operands) {
    // If the variable is an array already, a value in parentheses is expanded once more.
    const bool may_be_list = name != "export" && (!operand.known() || contains(operand.text, "=("));
    effects.runs_unknown |= may_be_list || !operand.single() || (!operand.known() && !contains(operand.text, "="));
    effects.assignments.push_back(Assignment::of(operand, name == "export" || options->has("-x")));
  }
  return effects;
}

Effects set(Arguments arguments) {
  const auto is_benign = [](const Argument& argument) {
    const std::string_view text = argument.text;
    const bool letters = text.find_first_of("-+") == 0 && text.find_first_not_of("eEuxvo", 1) == std::string_view::npos;
    return argument.known() && (letters || among(text, "errexit nounset pipefail xtrace verbose"));
  };
  if (std::ranges::all_of(arguments, is_benign)) return {.harmless = !arguments.empty()};
  if (arguments[0].is("--")) return {};
  // History expansion and -k change how the lines after it are read.
  return {.runs_unknown = true, .changes_meanings = true};
}

Effects eval(Arguments arguments) {
  if (!arguments.empty() && arguments[0].is("--")) arguments = arguments.subspan(1);
  if (!std::ranges::all_of(arguments, &Argument::known)) return {.runs_unknown = true};
  std::string script;
  for (const auto& argument : arguments) script += (script.empty() ? "" : " ") + argument.text;
  return {.harmless = true, .scripts = {script}, .place = Effects::Place::this_shell};
}

Effects trap(Arguments arguments) {
  const auto options = leading_options(arguments, "-lp");
  if (!options || (!options->operands.empty() && !options->operands[0].known())) return {.runs_unknown = true};
  if (options->operands.size() < 2 || options->operands[0].is("-")) return {};
  return {.changes_meanings = true, .scripts = {options->operands[0].text}, .place = Effects::Place::unknown_folder};
}

/// An alias may be any fragment of a command, so its text tells only some of what it will run.
Effects alias(Arguments arguments) {
  Effects effects{.runs_unknown = !arguments.empty(), .changes_meanings = true};
  for (const auto& [text, kind, starts_plainly, bound, glob] : arguments) {
    if (kind == Argument::Kind::literal && contains(text, "="))
      effects.scripts.push_back(text.substr(text.find('=') + 1));
  }
  return effects;
}

Effects command(Arguments arguments) {
  auto options = leading_options(arguments, "-pvV");
  if (!options) return {.runs_unknown = true};
  if (options->has("-v -V")) return {.harmless = true};
  return {.harmless = true, .commands = {std::move(options->operands)}, .place = Effects::Place::this_shell};
}

Effects with_no_options(Arguments arguments, std::string_view list) {
  const bool fine = leading_options(arguments, list).has_value();
  return {.harmless = fine, .runs_unknown = !fine};
}

/// Not -p, which assigns.
Effects wait(Arguments arguments) {
  const bool is_for_last_job = arguments.size() == 1 && among(arguments[0].text, R"($! "$!")");
  return is_for_last_job ? Effects{.harmless = true} : with_no_options(arguments, "-fn");
}

}  // namespace

std::optional<Effects> builtin_effects(std::string_view name, Arguments arguments) {
  if (among(name, ": true false echo pwd type exit return break continue shift")) return Effects{.harmless = true};
  if (name == "cd") return cd(arguments);
  if (name == "pushd" || name == "popd") return Effects{.new_folder = Argument{"", Argument::Kind::one}};
  if (name == "test" || name == "[") return test(arguments);
  if (name == "printf") return print_formatted(arguments);
  if (name == "read") return read_line(arguments);
  if (name == "mapfile" || name == "readarray") return names_after(arguments, "-t -dnOsu=");
  if (name == "unset") return names_after(arguments, "-fv");
  if (among(name, "export declare typeset local readonly")) return declare(name, arguments);
  if (name == "set") return set(arguments);
  if (name == "eval") return eval(arguments);
  if (name == "trap") return trap(arguments);
  if (name == "alias") return alias(arguments);
  if (name == "command" || name == "builtin") return command(arguments);
  if (name == "wait") return wait(arguments);
  if (name == "jobs") return with_no_options(arguments, "-lnprs");
  if (name == "hash") return with_no_options(arguments, "-lrt");
  if (among(name, "source . let getopts enable fc bind complete compgen")) return Effects{.runs_unknown = true};
  if (name == "shopt") {
    const auto options = leading_options(arguments, "-pqsu");
    return Effects{.runs_unknown = !options, .changes_meanings = true};
  }
  return std::nullopt;
}

}  // namespace subagentd::permission::shell
