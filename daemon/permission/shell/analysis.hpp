#pragma once

#include "permission/shell/folders.hpp"
#include "permission/shell/variables.hpp"

namespace subagentd::permission::shell {

/// What a command inherits from those around it.
struct Context {
  Folders folders;
  bool disguised = false;
  std::size_t depth = 0;  ///< Of wrappers and nested texts.

  Context in(Folders other) const { return {std::move(other), disguised, depth}; }
};

/// Gathers the Script of one command line, nested texts included. It follows commands; a Walker reads syntax for it.
class Analysis {
 public:
  // Past any of these, the rest is an unknown command.
  static constexpr std::size_t max_text_bytes = 128 * 1024;
  static constexpr std::size_t max_depth = 8;
  static constexpr std::size_t max_parses = 16;
  static constexpr std::size_t max_findings = 2000;

  enum class Guessing : std::uint8_t { constants, nothing };
  Analysis(const SyntaxReader& read_syntax, Guessing guessing) : read_syntax_(read_syntax), guessing_(guessing) {}

  Outcome run_text(std::string_view text, Context context);
  Outcome run_command(Arguments words, std::span<const Assignment> prefixes, Context context);
  void run_unknown(std::string_view as_written);

  void assign(const Assignment& assignment);
  void define_constant(const Assignment& assignment);
  const std::string* constant(std::string_view name) { return constants_.use(name); }
  void evaluate(std::string_view arithmetic);
  void read(const Argument& path, Sight sight, const Folders& folders);
  void write(const Argument& path, const Folders& folders);
  /// The names that a glob among `words` reveals.
  void list_globs(Arguments words, const Folders& folders);
  /// Writing to /dev/stdout opens that descriptor's file anew, which may be one that a redirect opened to read.
  void reopen_output() { reopens_output_ = true; }
  void open_input() { opens_input_ = true; }
  /// From here on, and before it too if in a loop, a command may not do what its words suggest.
  void change_meanings() { meanings_changed_ = true; }

  /// Walks the body of a loop. If that moves the shell, its next round starts somewhere else.
  Folders repeat(const Folders& start, const std::function<void()>& walk_body);

  bool guessed_wrong() const;
  Script finish() &&;

 private:
  /// Whether programs that see the variable are disguised by it.
  bool note(const Assignment& assignment);
  Outcome run_wrapped(const Effects& effects, Context context);
  void add_use(std::vector<FileUse>& uses, const FileUse& use, const Folders& folders);
  bool has_room();

  const SyntaxReader& read_syntax_;
  Guessing guessing_;
  Script script_;
  Constants constants_;
  Arithmetic arithmetic_;
  std::size_t parses_ = 0;
  std::size_t moves_ = 0;
  bool meanings_changed_ = false;
  bool reopens_output_ = false;
  bool opens_input_ = false;
  bool overflowed_ = false;
};

}  // namespace subagentd::permission::shell
