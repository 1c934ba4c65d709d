#pragma once

#include "cli/commands.hpp"

/// The command line's own definition, read back from the parser. The man page and the shells' completions are made
/// from it, so they cannot disagree with --help.
namespace subagentd::cli {

struct OptionSyntax {
  std::vector<std::string> flags;  ///< Such as -y and --yes. None if it is only positional.
  std::string name;                ///< Its long flag without the dashes, or else its name as a positional.
  std::string value;               ///< Such as DIR. Empty if it takes none.
  std::vector<std::string> choices;
  std::string description;
  bool is_positional = false;
  bool is_required = false;
  bool repeats = false;
};

struct CommandSyntax {
  std::string name;
  std::string description;
  std::vector<OptionSyntax> options;
  std::vector<CommandSyntax> commands;
  bool needs_command = false;
};

/// The man page's section on the commands, in roff.
Outcome print_manual(const CommandSyntax& program);

/// What the last of `words` may become: a line for each, with a tab before its description. The line ":files" or
/// ":folders" leaves it to the shell. Sessions and agents come from the daemon, if it is running.
Outcome print_completions(Host& host, const CommandSyntax& program, const std::vector<std::string>& words);

}  // namespace subagentd::cli
