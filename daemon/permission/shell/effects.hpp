#pragma once

#include "permission/shell/argument.hpp"

/// What we know of particular programs and builtins. Nothing here sees syntax.
namespace subagentd::permission::shell {

/// How much of a path a command sees.
enum class Sight : std::uint8_t { names, content, content_below, content_through_links };

struct Assignment {
  std::string name;
  bool exported = false;
  bool number = false;  ///< The value is certainly a number.
  std::string value;    ///< Empty unless it is known.

  /// From NAME=VALUE, or from NAME alone.
  static Assignment of(const Argument& argument, bool exported);
};

/// What one command does, told from its words alone. By default: something, and nothing that we can follow.
struct Effects {
  struct Read {
    Argument path;
    Sight sight = Sight::content;
  };
  /// Where the commands and the script that it wraps run.
  enum class Place : std::uint8_t { child, this_shell, unknown_folder };

  bool harmless = false;
  bool runs_unknown = false;
  bool changes_meanings = false;  ///< After it, other commands may not do what their words suggest.
  std::vector<Read> reads;
  std::vector<Assignment> assignments;  ///< For what it wraps; for this shell if it wraps nothing.
  std::vector<std::vector<Argument>> commands;
  std::vector<std::string> scripts;
  Place place = Place::child;
  std::optional<Argument> new_folder;

  void read(Arguments paths, Sight sight) {
    for (const auto& path : paths) reads.push_back({path, sight});
  }
};

inline constexpr std::string_view shell_names = "bash sh dash ash zsh ksh mksh rbash fish csh tcsh";

/// `words` is not empty, and its first is known.
Effects effects_of(Arguments words);

// Each of these knows one family, and gives nothing for a name outside it.
std::optional<Effects> builtin_effects(std::string_view name, Arguments arguments);
std::optional<Effects> wrapper_effects(std::string_view name, Arguments arguments);
std::optional<Effects> reader_effects(std::string_view name, Arguments arguments);

Effects find_effects(Arguments arguments);
Effects git_effects(Arguments arguments);

/// Whether a program in that language only turns its input into output.
bool sed_only_prints(std::string_view script);
bool awk_only_prints(std::string_view program);
bool jq_only_prints(std::string_view filter);

}  // namespace subagentd::permission::shell
