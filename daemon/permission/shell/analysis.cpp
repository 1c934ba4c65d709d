#include "permission/shell/analysis.hpp"

#include <algorithm>

#include "permission/shell/walker.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace shell {
namespace {

constexpr std::string_view reserved_words =
    "! [[ ]] { } case coproc do done elif else esac fi for function if in select then until while";

/// The words of a text that needs no parser: it has no character that is special to bash, and starts with no
/// assignment or keyword.
std::optional<std::vector<Argument>> plain_words(std::string_view source) {
  const auto is_plain = [](char each) { return is_name_character(each) || contains(" ./:@%+,=-", {&each, 1}); };
  if (!std::ranges::all_of(source, is_plain)) return std::nullopt;
  std::vector<Argument> words;
  while (!source.empty()) {
    if (const auto word = text::take_until(source, ' '); !word.empty()) words.push_back({std::string(word)});
  }
  if (words.empty()) return words;
  const auto& first = words[0].text;
  if (contains(first, "=") || among(first, reserved_words) || among(first, "time let")) return std::nullopt;
  return words;
}

/// No program has such a name, so bash or a wrapper reads these words otherwise than we did.
bool is_misread(std::string_view program) {
  return program.starts_with('-') || (program != "[" && contains_any(program, "= [")) || among(program, reserved_words);
}

void forget_relative_paths(std::span<FileUse> uses) {
  for (auto& use : uses) use.path.known &= use.path.text.starts_with('/');
}

}  // namespace

Outcome Analysis::run_text(std::string_view text, Context context) {
  if (++context.depth <= max_depth && text.size() <= max_text_bytes) {
    if (const auto words = plain_words(text)) return run_command(*words, {}, context);
    if (++parses_ <= max_parses) {
      const auto tree = read_syntax_(text).and_then([](const std::string& json) { return JsonDocument::parse(json); });
      if (tree) return Walker(*this, text).file(tree->root(), context);
    }
  }
  run_unknown(text);
  return Outcome::in(context.folders);
}

Outcome Analysis::run_command(Arguments words, std::span<const Assignment> prefixes, Context context) {
  if (words.empty()) {
    for (const auto& assignment : prefixes) assign(assignment);
    return Outcome::in(context.folders);
  }
  for (const auto& assignment : prefixes) {
    // As in `IFS= read -r line`, where it tells the builtin alone how to split.
    if (assignment.name != "IFS" || !words[0].is("read")) context.disguised |= note(assignment);
  }
  if (!has_room()) return Outcome::in(context.folders);

  const bool followed = words[0].known() && !is_misread(words[0].text) && context.depth <= max_depth;
  const auto effects = followed ? effects_of(words) : Effects{.runs_unknown = words[0].known()};
  auto& invocation = script_.invocations.emplace_back();
  for (const auto& word : words) invocation.words.push_back(word.word());
  invocation.harmless = effects.harmless && !effects.runs_unknown && !context.disguised;
  invocation.disguised = context.disguised;

  if (effects.harmless) {
    for (const auto& [path, sight] : effects.reads) {
      if (!path.is("-")) read(path, sight, context.folders);
    }
    if (effects.reads.empty() && effects.commands.empty()) list_globs(words, context.folders);
  }
  if (effects.runs_unknown) run_unknown("what " + words[0].text + " runs");
  if (effects.changes_meanings) change_meanings();
  if (!effects.new_folder) return run_wrapped(effects, std::move(context));
  ++moves_;
  return {context.disguised ? Folders::unknown() : context.folders.after_cd(effects.new_folder->path()),
          context.folders};
}

Outcome Analysis::run_wrapped(const Effects& effects, Context context) {
  const auto unmoved = Outcome::in(context.folders);
  if (effects.place == Effects::Place::unknown_folder) context.folders = Folders::unknown();
  if (effects.commands.empty()) {
    for (const auto& assignment : effects.assignments) assign(assignment);
  }
  auto outcome = unmoved;
  for (const auto& script : effects.scripts) outcome = run_text(script, context);
  ++context.depth;
  for (const auto& command : effects.commands) outcome = run_command(command, effects.assignments, context);
  return effects.place == Effects::Place::this_shell ? outcome : unmoved;
}

void Analysis::run_unknown(std::string_view as_written) {
  constexpr std::size_t shown_bytes = 200;
  if (has_room()) script_.invocations.push_back({.words = {{text::summary(as_written, shown_bytes), false}}});
}

bool Analysis::note(const Assignment& assignment) {
  arithmetic_.note(assignment);
  constants_.note(assignment);
  const auto influence = influence_of(assignment);
  if (influence == Influence::runs_code) run_unknown(assignment.name + "=...");
  return influence != Influence::none;
}

void Analysis::assign(const Assignment& assignment) {
  if (note(assignment)) change_meanings();
}

void Analysis::define_constant(const Assignment& assignment) {
  if (guessing_ == Guessing::constants) constants_.define(assignment);
}

void Analysis::evaluate(std::string_view arithmetic) {
  if (!arithmetic_.note_expression(arithmetic)) run_unknown(arithmetic);
}

void Analysis::read(const Argument& path, Sight sight, const Folders& folders) {
  if (path.is("") || path.is("/dev/null") || path.is("/dev/stdin")) return;
  const bool follows_links = sight == Sight::content_through_links;
  if (path.known() || path.bound.empty()) {
    add_use(script_.reads, {path.path(), sight >= Sight::content_below, follows_links}, folders);
  } else if (path.bound != stream_bound) {
    const bool is_anything = path.glob == anything_below;
    const FileUse content{{path.bound}, true, follows_links || is_anything, is_anything ? "" : path.glob};
    add_use(script_.reads, sight == Sight::names ? FileUse{{path.bound}} : content, folders);
  }
}

void Analysis::write(const Argument& path, const Folders& folders) { add_use(script_.writes, {path.path()}, folders); }

void Analysis::list_globs(Arguments words, const Folders& folders) {
  for (const auto& word : words) {
    if (!word.bound.empty()) read(word, Sight::names, folders);
  }
}

void Analysis::add_use(std::vector<FileUse>& uses, const FileUse& use, const Folders& folders) {
  for (auto& file : folders.locate(use.path)) {
    // These lead somewhere else for the command than for whoever resolves them beforehand.
    file.known &= !contains_any(file.text, "proc/self proc/thread-self dev/fd dev/std");
    if (has_room()) uses.emplace_back(use).path = std::move(file);
  }
}

Folders Analysis::repeat(const Folders& start, const std::function<void()>& walk_body) {
  const auto reads = script_.reads.size();
  const auto writes = script_.writes.size();
  const auto moves = moves_;
  walk_body();
  if (moves_ == moves) return start;
  forget_relative_paths(std::span(script_.reads).subspan(reads));
  forget_relative_paths(std::span(script_.writes).subspan(writes));
  return Folders::unknown();
}

bool Analysis::has_room() {
  overflowed_ |= script_.invocations.size() + script_.reads.size() + script_.writes.size() >= max_findings;
  return !overflowed_;
}

bool Analysis::guessed_wrong() const {
  const auto is_unknown = [](const Invocation& each) { return !each.words[0].known; };
  return constants_.were_used() && (meanings_changed_ || constants_.may_have_changed(arithmetic_) ||
                                    std::ranges::any_of(script_.invocations, is_unknown));
}

Script Analysis::finish() && {
  if (reopens_output_ && opens_input_) script_.writes.push_back({{"/dev/stdout", false}});
  if (const auto name = arithmetic_.doubtful_variable()) run_unknown("$((" + *name + "))");
  if (overflowed_) {
    const Word rest{"the rest of a very long command", false};
    script_.invocations.push_back({.words = {rest}});
    script_.writes.push_back({rest});
  }
  if (!meanings_changed_) return std::move(script_);

  for (auto& invocation : script_.invocations) {
    invocation.harmless = false;
    invocation.disguised = true;
  }
  for (auto* uses : {&script_.reads, &script_.writes}) {
    if (moves_ > 0) forget_relative_paths(*uses);
    for (auto& use : *uses) use.path.known &= !use.path.text.starts_with('~');
  }
  return std::move(script_);
}

}  // namespace shell

Script analyse(std::string_view command_line, const SyntaxReader& read_syntax) {
  using shell::Analysis;
  Analysis hopeful(read_syntax, Analysis::Guessing::constants);
  hopeful.run_text(command_line, {});
  if (!hopeful.guessed_wrong()) return std::move(hopeful).finish();

  Analysis careful(read_syntax, Analysis::Guessing::nothing);
  careful.run_text(command_line, {});
  return std::move(careful).finish();
}

}  // namespace subagentd::permission
