// Who may do what. authority_commands.cpp has the part about command lines.

#include "engine/authority.hpp"

#include <algorithm>

#include "engine/roster.hpp"
#include "platform/locations.hpp"

namespace subagentd {
namespace {

using permission::Decision;
using permission::Effect;
using permission::Source;
using permission::Verdict;
using protocol::Mode;
using protocol::ToolKind;

Verdict denial(std::string reason) { return {Decision::deny, std::move(reason)}; }

Mode ceiling_of(std::string_view agent_name, const Scope& scope) {
  // If an agent's file has gone, so has the knowledge of what it allowed.
  const auto agent = scope.catalog->find(agent_name);
  return agent ? scope.ceiling_of(**agent) : Mode::read_only;
}

Mode mode_of(const Session& session, const Scope& scope) {
  auto mode = session.parent != nullptr ? mode_of(*session.parent, scope) : Mode::automatic;
  mode = std::min({mode, session.info.mode.value_or(mode), ceiling_of(session.info.agent, scope)});
  if (session.agent() != session.info.agent) mode = std::min(mode, ceiling_of(session.agent(), scope));
  if (&session == scope.prompted && scope.prompt_file != nullptr)
    mode = std::min(mode, scope.prompt_file->permission_mode.value_or(mode));
  return mode;
}

Source source_of(const Agent& agent, const Scope& scope) {
  return {&scope.tools_of(agent), Source::Kind::agent, scope.standing_of(agent).grants_count};
}

/// The rules of its agent's file; or of its caller's, if no agent was named; or of the prompt file that it runs.
Source source_of(const Session& session, const Scope& scope) {
  static const permission::Rules none{{{"*", permission::Access::deny, "an agent file that has gone"}}};
  if (&session == scope.prompted && scope.prompt_tools) return {&*scope.prompt_tools, Source::Kind::agent};
  if (session.info.inherits_tools && session.parent != nullptr) return source_of(*session.parent, scope);
  const auto agent = scope.catalog->find(session.agent());
  return agent ? source_of(**agent, scope) : Source{&none, Source::Kind::agent};
}

bool is_within_any(std::string_view path, const auto& folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return files::is_within(path, folder); });
}

}  // namespace

Effect effect_of(const tools::Tool& tool) {
  if (tool.mcp) return Effect::mcp;
  switch (tool.kind) {
    case ToolKind::read:
    case ToolKind::search: return Effect::read;
    case ToolKind::edit: return Effect::write;
    case ToolKind::execute: return Effect::command;
    case ToolKind::fetch: return Effect::web;
    case ToolKind::delegate:
    case ToolKind::other: break;
  }
  return Effect::none;
}

Authority::Authority(std::shared_ptr<const Scope> scope, const DataFolder& data, const Agent& agent, Mode mode)
    : scope_(std::move(scope)),
      data_(&data),
      agent_(&agent),
      mode_(std::min(mode, scope_->ceiling_of(agent))),
      sources_{Source{&scope_->settings.user_rules, Source::Kind::user, true},
               Source{&scope_->settings.project_rules, Source::Kind::project, scope_->settings.project_rules_trusted},
               source_of(agent, *scope_)},
      workspace_(scope_->workspace),
      home_(locations::home(scope_->env)) {}

Authority Authority::of(const Turn& turn) {
  Authority authority(turn.scope, turn.services.data, turn.agent, mode_of(turn.session, *turn.scope));
  authority.sources_.back() = source_of(turn.session, *turn.scope);
  authority.workspace_ = turn.tree->workspace_of(&turn.session);
  for (const auto* session = &turn.session; session != nullptr && authority.worktree_folder_.empty();
       session = session->parent) {
    if (session->worktree) authority.worktree_folder_ = session->worktree->folder;
  }
  authority.tree_id_ = turn.tree->id();
  authority.depth_ = turn.session.depth();
  return authority;
}

Authority Authority::in(Workspace workspace) const {
  auto moved = *this;
  moved.workspace_ = std::move(workspace);
  // Its subagents and commands made the changes, each by its own right, so it needs no file tool of its own.
  static const permission::Rules none;
  const auto& own = *sources_.back().rules;
  if (own.access_to("write") == permission::Access::deny && own.access_to("edit") == permission::Access::deny)
    moved.sources_.back().rules = &none;
  return moved;
}

Verdict Authority::judge(const CallPlan& plan, std::vector<Part>* parts) const {
  const auto& tool = *plan.tool;
  if (auto refusal = refusal_of(tool)) return std::move(*refusal);
  if (plan.is_command) return judge_command(plan, parts);
  if (plan.place) {
    auto verdict = judge_file(tool.spec.name, effect_of(tool), *plan.place);
    if (!tool.betrays_target) return verdict;
    const auto reading = judge_file("", Effect::read, *plan.place);
    return reading.rule != nullptr ? permission::stricter(verdict, reading) : verdict;
  }
  if (tool.kind == ToolKind::execute || !tool.goes_with.empty())
    return {Decision::allow, "it starts nothing and changes nothing"};

  auto subject = plan.subject.value_or("");
  if (tool.kind == ToolKind::delegate) {
    if (const auto agent = scope_->find_agent(subject)) subject = (*agent)->name;
  }
  if (tool.needs == tools::Tool::Need::skills) {
    if (const auto skill = scope_->catalog->find_skill(subject)) subject = (*skill)->name;
  }
  return judge({tool.name_in_rules(), effect_of(tool), subject});
}

Verdict Authority::judge(const permission::Action& action) const { return permission::decide(action, policy()); }

Verdict Authority::judge_file(std::string_view tool, Effect effect, const Place& place) const {
  if (auto closed = closure_of(place.absolute, effect)) return std::move(*closed);
  permission::Action action{tool, effect, place.shown, place.spelling, place.absolute, !place.inside};
  action.is_guarded = effect == Effect::write && is_within_any(original_of(place.absolute), scope_->guarded_folders);
  auto rules = policy();
  if (!place.inside && effect == Effect::read && reads_as_own(place.absolute)) {
    action.outside = false;
    action.subject = scope_->workspace.show(place.absolute);
  }
  if (is_isolated() && effect == Effect::write) {
    if (!place.inside && files::is_within(place.absolute, scope_->workspace.root())) {
      return denial("this agent works in a copy of the workspace, and that path is the original. Give a relative path");
    }
    // Nothing there is the user's yet. They are asked when it is merged.
    if (rules.mode == Mode::ask) rules.mode = Mode::edit;
  }
  return permission::decide(action, rules);
}

std::string Authority::original_of(std::string_view path) const {
  const bool is_copy = is_isolated() && files::is_within(path, workspace_.root());
  return is_copy ? files::join(scope_->workspace.root(), workspace_.show(path)) : std::string(path);
}

bool Authority::reads_as_own(std::string_view path) const {
  const std::array folders{scope_->workspace.root(), data_->output_of(tree_id_), data_->worktrees_of(tree_id_)};
  const auto holds_path = [&](const auto& skill) {
    return skill->scope != protocol::AgentScope::project && files::is_within(path, skill->folder);
  };
  return is_within_any(path, folders) || is_within_any(path, scope_->standing_of(*agent_).knowledge) ||
         std::ranges::any_of(scope_->catalog->skills(), holds_path);
}

std::vector<std::string_view> Authority::closed_paths() const {
  std::vector<std::string_view> closed;
  const auto& own = scope_->standing_of(*agent_).knowledge;
  for (const auto& path : scope_->private_paths) {
    // An agent that knows the whole workspace does not take it from the others.
    if (!is_within_any(path, own) && !files::is_within(scope_->workspace.root(), path)) closed.emplace_back(path);
  }
  return closed;
}

std::optional<Verdict> Authority::closure_of(std::string_view path, Effect effect) const {
  if (files::is_within(path, data_->root) &&
      !(files::is_within(workspace_.root(), data_->root) && files::is_within(path, workspace_.root()))) {
    const std::array own{data_->output_of(tree_id_), data_->worktrees_of(tree_id_)};
    if (effect != Effect::read || !is_within_any(path, own)) return denial("this is the daemon's own data");
  }
  if (scope_->private_paths.empty()) return std::nullopt;
  const auto original = original_of(path);
  if (is_within_any(original, closed_paths()) && !is_within_any(original, scope_->standing_of(*agent_).knowledge)) {
    return denial("this is another agent's private knowledge");
  }
  return std::nullopt;
}

std::optional<Verdict> Authority::refusal_of(const tools::Tool& tool) const {
  if (auto refusal = permission::refusal_of(tool.name_in_rules(), policy())) return refusal;
  if (tool.changes() && mode_ == Mode::read_only) return denial("the mode is read-only");
  if (tool.is_set_up != nullptr && !tool.is_set_up(scope_->settings)) return denial("it is not set up");
  return lack_of(tool.needs);
}

std::optional<Verdict> Authority::refusal_of_server(std::string_view server) const {
  return permission::refusal_of_server(server, policy());
}

std::optional<Verdict> Authority::lack_of(tools::Tool::Need need) const {
  using Need = tools::Tool::Need;
  if (need == Need::skills && scope_->catalog->skills().empty()) return denial("there are no skills");
  if (need == Need::knowledge && scope_->standing_of(*agent_).knowledge.empty())
    return denial("this agent has no knowledge base");
  if (need != Need::subagents && need != Need::long_roster) return std::nullopt;

  const auto max_depth = scope_->settings.limits.max_depth;
  if (depth_ >= max_depth) return denial(fmt::format("subagents nest at most {} deep (limits.max_depth)", max_depth));
  if (agent_->agents && agent_->agents->empty()) return denial("this agent's `agents` list is empty");
  if (need == Need::long_roster && roster_fits(*scope_->catalog)) return denial("all agents are listed already");
  return std::nullopt;
}

permission::ReadFilter Authority::read_filter(const CallPlan& plan) const {
  // What the call names has been permitted, a secret too. What merely lies below it has not.
  struct Named {
    std::string path;
    bool is_secret = false;
  };
  std::vector<Named> named;
  const auto add_if_asked = [&](const Place& place) {
    const auto verdict = judge_file("", Effect::read, place);
    if (verdict.decision == Decision::ask) named.push_back({place.absolute, verdict.is_for_secret});
  };
  if (plan.place && effect_of(*plan.tool) == Effect::read) add_if_asked(*plan.place);
  for (const auto& file : plan.files) {
    if (file.place && !file.is_write) add_if_asked(*file.place);
  }

  auto identity = home_;
  for (const auto& source : sources_) {
    for (const auto& rule : source.rules->list) {
      if (permission::wildcard_match(rule.tool, "read"))
        identity += fmt::format("\n{} {} {} {}", source.trusted, rule.tool, name_of(rule.access), rule.pattern);
    }
  }
  for (const auto path : closed_paths()) identity.append("\nclosed ").append(path);
  for (const auto& each : named) identity.append("\nnamed ").append(each.path);

  const auto allows = [self = *this, named](std::string_view shown) {
    const auto absolute = shown.starts_with('/') ? std::string(shown) : files::join(self.workspace_.root(), shown);
    if (self.closure_of(absolute, Effect::read)) return false;
    const auto verdict = self.judge(
        {"", Effect::read, shown.starts_with('/') ? self.scope_->workspace.show(shown) : shown, shown, absolute});
    if (verdict.decision != Decision::ask) return verdict.decision == Decision::allow;
    return std::ranges::any_of(named, [&](const Named& each) {
      if (verdict.is_for_secret && !each.is_secret) return false;
      // A rule that asks before every read has had its answer for this call.
      return files::is_within(absolute, each.path) ||
             (!verdict.is_for_secret && verdict.rule != nullptr && verdict.rule->covers_whole_tool());
    });
  };
  return {allows, std::move(identity)};
}

}  // namespace subagentd
