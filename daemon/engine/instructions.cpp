#include "engine/instructions.hpp"

#include <algorithm>

#include "engine/authority.hpp"
#include "engine/roster.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_skill_list_bytes = 8000;
constexpr std::size_t max_skill_bytes = 100 << 10;

std::string rules_text(const RuleFile& file, const Workspace& workspace) {
  return fmt::format("\n\n<rules from=\"{}\">\n{}\n</rules>", workspace.show(file.path), file.text);
}

std::string skill_list(const Catalog& catalog) {
  const auto description_bytes = std::min<std::size_t>(max_skill_list_bytes / catalog.skills().size(), 500);
  std::string list = "\n\nSkills. When one fits the job, load it with `skill` first:";
  for (const auto& skill : catalog.skills()) {
    if (list.size() > 2 * max_skill_list_bytes) break;
    if (skill->model_invocable)
      list += fmt::format("\n- {}: {}", skill->name, text::summary(skill->description, description_bytes));
  }
  return list;
}

}  // namespace

std::string instructions_for(const Turn& turn) {
  const auto& scope = *turn.scope;
  const auto authority = Authority::of(turn);
  auto instructions = turn.agent.prompt;
  for (const auto& name : turn.agent.skills) {
    const auto skill = skill_text(scope, name);
    if (skill) instructions += "\n\n" + *skill;
    if (!skill) turn.warn(fmt::format("{} goes without a skill. {}", turn.agent.name, skill.error().message));
  }
  for (const auto& file : scope.rule_files.files) instructions += rules_text(file, scope.workspace);
  if (!authority.refusal_of(*tools::find("skill"))) instructions += skill_list(*scope.catalog);
  if (!authority.refusal_of(*tools::find("task"))) instructions += "\n\n" + roster_of(turn);
  instructions += turn.toolbox->instructions();
  // Last, because it differs between isolated siblings.
  return instructions +=
         fmt::format("\n\nThe workspace is {}. Give paths relative to it.", authority.workspace().root());
}

Result<std::string> skill_text(const Scope& scope, std::string_view name) {
  return scope.catalog->find_skill(name).map([&](const Skill* skill) {
    return fmt::format("<skill name=\"{}\" folder=\"{}\">\n{}{}\n</skill>", skill->name,
                       scope.workspace.show(skill->folder), text::head(skill->body, max_skill_bytes),
                       skill->body.size() > max_skill_bytes ? "\n[Read SKILL.md for the rest.]" : "");
  });
}

Task<> add_nested_rules(const Turn& turn, const Place& place, protocol::ToolFinished& outcome) {
  auto& scope = *turn.scope;
  const std::string_view path = place.inside ? std::string_view(place.shown) : "";
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const auto folder = files::join(scope.workspace.root(), path.substr(0, slash));
    if (!scope.nested_rule_files.contains(folder)) {
      auto trust = scope.trust;
      const auto load = [&] { return load_nested_rule_files(folder, trust); };
      auto found = co_await loop::offload(load);
      scope.nested_rule_files.emplace(folder, std::move(found.files));
    }
    for (const auto& file : scope.nested_rule_files.at(folder)) {
      // Marked here and not only by the event, since calls of one step run side by side.
      if (!turn.session.rule_files_given.insert(file.path).second) continue;
      outcome.output += rules_text(file, scope.workspace);
      if (!outcome.rule_files) outcome.rule_files.emplace();
      outcome.rule_files->push_back(file.path);
    }
  }
}

}  // namespace subagentd
