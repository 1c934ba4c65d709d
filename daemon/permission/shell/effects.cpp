#include "permission/shell/effects.hpp"

namespace subagentd::permission::shell {
namespace {

/// Not cargo, go, npm and their like: a file in the workspace can choose which program answers for them.
constexpr std::string_view tell_their_version =
    "bash cc c++ clang clang++ cmake curl g++ gcc git grep java jq make ninja node perl python python3 rg ruby sed";

Effects effects_by_name(std::string_view name, Arguments arguments) {
  if (arguments.size() == 1 && arguments[0].is("--version") && among(name, tell_their_version)) {
    return {.harmless = true};
  }
  if (name == "find") return find_effects(arguments);
  if (name == "git") return git_effects(arguments);
  for (const auto family : {builtin_effects, wrapper_effects, reader_effects}) {
    if (auto effects = family(name, arguments)) return std::move(*effects);
  }
  return {};
}

}  // namespace

Assignment Assignment::of(const Argument& argument, bool exported) {
  const std::string_view text = argument.text;
  const auto equals = text.find('=');
  auto name = text.substr(0, equals);
  if (name.ends_with('+')) name.remove_suffix(1);
  const auto value = argument.known() && equals != std::string_view::npos ? text.substr(equals + 1) : "";
  return {std::string(name), exported, is_number(value), std::string(name.size() == equals ? value : "")};
}

Effects effects_of(Arguments words) {
  const std::string_view program = words.front().text;
  const auto name = base_name(program);
  auto effects = effects_by_name(name, words.subspan(1));
  if (name == program) return effects;

  // A file of that name may well run what the real one would, but only the system's own is known to do no more.
  const bool is_of_system = among(program.substr(0, program.size() - name.size()), "/bin/ /usr/bin/");
  const bool acts_on_shell = effects.new_folder || effects.place == Effects::Place::this_shell;
  effects.harmless = effects.harmless && is_of_system && !acts_on_shell;
  effects.new_folder.reset();
  if (effects.place == Effects::Place::this_shell) effects.place = Effects::Place::child;
  return effects;
}

}  // namespace subagentd::permission::shell
