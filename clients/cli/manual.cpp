#include <fmt/ranges.h>

#include <algorithm>

#include "cli/connection.hpp"
#include "cli/syntax.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

std::string escaped(std::string_view words) {
  return "\\&" + text::replace_all(text::replace_all(words, "\\", "\\e"), "-", "\\-");
}

std::string bold(std::string_view words) { return fmt::format("\\fB{}\\fR", escaped(words)); }

std::string placeholder(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return fmt::format("\\fI{}\\fR", escaped(name));
}

std::string heading_of(const OptionSyntax& option) {
  if (option.flags.empty()) return placeholder(option.name);
  std::string heading;
  for (const auto& flag : option.flags) heading += (heading.empty() ? "" : ", ") + bold(flag);
  if (!option.choices.empty())
    return fmt::format("{} {}", heading, escaped(fmt::to_string(fmt::join(option.choices, "|"))));
  return option.value.empty() ? heading : heading + ' ' + placeholder(option.value);
}

std::string entry_of(const CommandSyntax& command, const std::string& name) {
  std::string arguments;
  std::string options;
  for (const auto& option : command.options) {
    if (option.is_positional) {
      const auto argument = placeholder(option.name) + (option.repeats ? "..." : "");
      arguments += option.is_required ? ' ' + argument : fmt::format(" [{}]", argument);
    }
    if (option.name != "help" && (!option.flags.empty() || !option.description.empty()))
      options += fmt::format(".TP\n{}\n{}\n", heading_of(option), escaped(option.description));
  }
  return fmt::format(".SS {}{}\n{}.\n{}", bold(name), arguments, escaped(command.description), options);
}

std::string entries_under(const CommandSyntax& parent, const std::string& prefix) {
  std::string entries;
  for (const auto& command : parent.commands) {
    const auto name = fmt::format("{} {}", prefix, command.name);
    if (!command.needs_command) entries += entry_of(command, name);
    entries += entries_under(command, name);
  }
  return entries;
}

}  // namespace

Outcome print_manual(const CommandSyntax& program) { return succeed_with(entries_under(program, program.name)); }

}  // namespace subagentd::cli
