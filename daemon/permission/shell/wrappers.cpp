// Programs that run another command. With an option that is not listed, we cannot tell where that command starts.

#include <algorithm>

#include "permission/shell/effects.hpp"
#include "permission/shell/options.hpp"

namespace subagentd::permission::shell {
namespace {

struct Wrapper {
  std::string_view name;
  std::string_view options;
  bool harmless = false;
  std::size_t own_operands = 0;  ///< Before the command.
  std::string_view harmful;      ///< Those of its options that do more.
};

constexpr Wrapper wrappers[] = {
    {"env", "-i0v -uC= --ignore-environment --null --unset= --chdir=", true, 0,
     "-i -u -C --ignore-environment --unset --chdir"},
    {"exec", "-cl -a=", true, 0, "-a -c -l"},
    {"nice", "-0123456789 -n= --adjustment=", true},
    {"nohup", "", true},
    {"stdbuf", "-ioe= --input= --output= --error=", true},
    {"time", "-apqv -fo= --portability --verbose --quiet --append --format= --output=", true, 0, "-o --output"},
    {"timeout", "-v -ks= --foreground --preserve-status --verbose --kill-after= --signal=", true, 1},
    {"xargs",
     "-0rtx -dEILnPs= -eil? -a< --null --no-run-if-empty --verbose --exit --delimiter= --max-args= "
     "--max-procs= --max-chars= --replace? --arg-file<",
     true},
    {"busybox", ""},
    {"chrt", "-bfiorR", false, 1},
    {"doas", "-n -u="},
    {"fakeroot", ""},
    {"flock", "-sxenoF -wE= --shared --exclusive --nonblock --close --timeout=", false, 1},
    {"ionice", "-t -cn= --class= --classdata="},
    {"ltrace", "-cfS -eos="},
    {"setsid", "-cfw --ctty --fork --wait"},
    {"strace", "-cCfqrtTvxy -esP="},
    {"sudo", "-AbEHknPS -gpu= --preserve-env? --non-interactive --set-home --user= --group="},
    {"taskset", "-ac --cpu-list", false, 1},
    {"unbuffer", "-p"},
    {"valgrind", "*"},
    {"watch", "-bceght -d? -n= --color --no-title --differences? --interval="},
};

/// These run commands too, in ways that we do not follow.
constexpr std::string_view opaque_wrappers =
    "at batch bwrap chroot nsenter parallel pkexec prlimit runuser script setarch setpriv sg su systemd-run unshare";

/// Text for sh, which may be dash. That reads some of bash's syntax in its own way.
void add_posix_script(Effects& effects, const std::string& script) {
  const bool may_expand_braces = contains(script, "{") && contains_any(script, ", ..");
  effects.runs_unknown |= may_expand_braces || contains_any(script, "$' $[ &> [[ (( +=");
  effects.scripts.push_back(script);
}

Effects shell(std::string_view name, Arguments arguments) {
  // Unlike getopt, a shell takes the value of -o from the next word even in the middle of a bundle.
  const auto hides_letters = [](const Argument& argument) {
    const auto& text = argument.text;
    return text.starts_with('-') && text.find_first_not_of("celnuvxo", 1) == std::string::npos &&
           text.find('o') < text.size() - 1;
  };
  const auto options =
      Options::parse(arguments, "-celnuvx -o= --login --noprofile --norc", Options::Order::options_first);
  if (!options || options->operands.empty() || std::ranges::any_of(arguments, hides_letters)) {
    return {.runs_unknown = true};
  }
  for (const auto& [option, value] : options->given) {
    if (option == "-o" && !among(value.text, "errexit nounset pipefail xtrace")) return {.runs_unknown = true};
  }
  const auto& first = options->operands[0];
  if (!first.known() || first.is("-") || first.text.starts_with('+')) return {.runs_unknown = true};
  // A script in a file is a program like any other, unless the file is a stream.
  if (!options->has("-c")) return {.runs_unknown = contains_any(first.text, "dev/ proc/ fd/ stdin")};

  Effects effects{.harmless = true, .runs_unknown = !among(name, "bash sh dash")};
  if (name == "bash") {
    effects.scripts.push_back(first.text);
  } else {
    add_posix_script(effects, first.text);
  }
  return effects;
}

void take_assignments(Effects& effects, std::vector<Argument>& command) {
  const auto program = std::ranges::find_if(command, [](const Argument& word) {
    const bool has_name =
        word.single() && word.starts_plainly && is_name(std::string_view(word.text).substr(0, word.text.find('=')));
    return !contains(word.text, "=") || !(word.known() || has_name);
  });
  for (const auto& word : std::span(command.begin(), program))
    effects.assignments.push_back(Assignment::of(word, true));
  command.erase(command.begin(), program);
}

void add_input_words(Effects& effects, const Options& options, std::vector<Argument>& command) {
  if (command.empty()) command.push_back({"echo"});
  if (const auto* placeholder = options.find("-I -i --replace")) {
    effects.runs_unknown |= !placeholder->known();
    for (auto& word : command) {
      if (!word.known() || contains(word.text, placeholder->text.empty() ? "{}" : placeholder->text)) {
        word = {word.text, word.single() ? Argument::Kind::one : Argument::Kind::any};
      }
    }
    // A later one of these turns replacing off again.
    if (!options.has("-L -l -n --max-args")) return;
  }
  command.push_back({"...", Argument::Kind::any});
}

Effects wrap(const Wrapper& wrapper, Arguments arguments) {
  const auto options = Options::parse(arguments, wrapper.options, Options::Order::options_first);
  if (!options) return {.runs_unknown = true};
  const Arguments operands = options->operands;
  const auto own = operands.first(std::min(wrapper.own_operands, operands.size()));
  if (!std::ranges::all_of(own, &Argument::single)) return {.runs_unknown = true};

  const auto name = wrapper.name;
  Effects effects{.harmless = wrapper.harmless && !options->has(wrapper.harmful)};
  effects.read(options->files, Sight::content);
  std::vector command(operands.begin() + std::ssize(own), operands.end());
  if (name == "env" || name == "sudo") take_assignments(effects, command);
  if (name == "xargs") add_input_words(effects, *options, command);
  if (name == "env") {
    if (command.empty()) return {};  // It prints the environment, secrets included.
    if (options->has("-C --chdir")) effects.place = Effects::Place::unknown_folder;
  }
  if (name == "watch") {
    std::string script;
    for (const auto& word : command) script += word.text + " ";
    if (!std::ranges::all_of(command, &Argument::known)) return {.runs_unknown = true};
    add_posix_script(effects, script);
  } else {
    effects.commands.push_back(std::move(command));
  }
  return effects;
}

}  // namespace

std::optional<Effects> wrapper_effects(std::string_view name, Arguments arguments) {
  if (among(name, shell_names)) return shell(name, arguments);
  if (among(name, opaque_wrappers)) return Effects{.runs_unknown = true};
  const auto* wrapper = std::ranges::find(wrappers, name, &Wrapper::name);
  if (wrapper == std::end(wrappers)) return std::nullopt;
  return wrap(*wrapper, arguments);
}

}  // namespace subagentd::permission::shell
