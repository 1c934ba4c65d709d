// The part of Authority that judges command lines, and bounds them.

#include "engine/authority.hpp"
#include "platform/locations.hpp"

namespace subagentd {
namespace {

using permission::Access;
using permission::Decision;
using permission::Effect;
using permission::Escape;
using permission::Verdict;

std::string text_of(const permission::Invocation& invocation) {
  std::string text;
  for (const auto& word : invocation.words) text.append(text.empty() ? "" : " ").append(word.text);
  return text;
}

}  // namespace

Verdict Authority::judge_command(const CallPlan& plan, std::vector<Part>* parts) const {
  std::optional<Verdict> verdict;
  const auto add = [&](const auto& describe, const Verdict& part) {
    verdict = verdict ? permission::stricter(*verdict, part) : part;
    if (parts != nullptr) parts->push_back({describe(), part});
  };
  if (plan.call->escape() != Escape::none && !plan.no_sandbox)
    add([] { return "leave the sandbox's bounds"; }, judge_escape(plan));
  for (const auto& invocation : plan.invocations) {
    add([&] { return "run " + text_of(invocation); }, permission::decide(invocation, policy(), plan.is_sandboxed()));
  }
  for (const auto& file : plan.files) {
    add([&] { return (file.is_write ? "write " : "read ") + file.written; },
        judge_command_file(file, plan.is_sandboxed()));
  }
  return verdict.value_or(Verdict{Decision::allow, "it runs no program"});
}

Verdict Authority::judge_any_command(bool sandboxed) const {
  return permission::decide({{{"any-program"}}}, policy(), sandboxed);
}

Verdict Authority::judge_command_file(const CallPlan::File& file, bool sandboxed) const {
  // Where any program at all may run, one that cannot be seen through is no worse than those.
  const bool all_may_run = judge_any_command(sandboxed).decision == Decision::allow;
  const auto tool = file.is_write ? "write" : "";
  const auto effect = file.is_write ? Effect::write : Effect::read;

  // A redirect to a scratch file takes no `write` tool: the program could have written the file itself.
  const bool lacks_write_tool = sources_.back().rules->access_to("write") == Access::deny;
  const bool may_keep_scratch = file.is_write && sandboxed && mode_ != protocol::Mode::read_only;

  if (!file.place) {
    const bool may_dodge_rule = file.is_write && permission::restricts_written_paths(policy());
    const Verdict unknown{Decision::ask, fmt::format("the path {} is not known until it runs", file.written)};
    const auto by_tool =
        may_keep_scratch && lacks_write_tool ? in(workspace_).judge({tool, effect}) : judge({tool, effect});
    return all_may_run && !may_dodge_rule && !(file.is_write && lacks_write_tool)
               ? by_tool
               : permission::stricter(by_tool, unknown);
  }
  const auto& path = file.place->absolute;
  const bool is_in_own_tmp = sandboxed && !file.place->inside && files::is_within(path, "/tmp") && !reads_as_own(path);
  Verdict own_tmp{Decision::allow, "the sandbox has a /tmp of its own"};
  if (may_keep_scratch && is_in_own_tmp) {
    if (all_may_run) return own_tmp;
    if (lacks_write_tool) return {Decision::ask, "it writes in the sandbox's own /tmp"};
  }
  auto verdict = judge_file(tool, effect, *file.place);
  const bool asks_by_mode = verdict.decision == Decision::ask && verdict.rule == nullptr && !verdict.is_for_secret;
  if (asks_by_mode && all_may_run && is_in_own_tmp && !files::is_within(path, locations::home(scope_->env)))
    return own_tmp;
  if (asks_by_mode && all_may_run && file.is_behind_link) return judge_any_command(sandboxed);
  if (asks_by_mode && file.is_behind_link)
    verdict.reason = fmt::format("the link {} leads out of the workspace", file.written);
  if (!file.recursive || sandboxed || all_may_run) return verdict;
  return permission::stricter(verdict,
                              {Decision::ask, "it reads a whole folder, and there is no sandbox to hide secrets"});
}

Verdict Authority::judge_escape(const CallPlan& plan) const {
  const bool leaves = plan.call->escape() == Escape::whole;
  const auto access = leaves ? scope_->settings.sandbox.leave : scope_->settings.sandbox.network;
  const auto* setting = leaves ? "sandbox.leave" : "sandbox.network";
  if (mode_ == protocol::Mode::read_only) return {Decision::deny, "the mode is read-only"};
  if (access == Access::deny) return {Decision::deny, fmt::format("the setting {} denies it", setting)};
  if (access == Access::allow) return {Decision::allow, fmt::format("the setting {} allows it", setting)};
  return {Decision::ask, leaves ? "it would run outside the sandbox" : "it would use the network"};
}

std::optional<permission::Confinement> Authority::confinement(const CallPlan& plan) const {
  if (!plan.is_command || !plan.is_sandboxed()) return std::nullopt;
  permission::Confinement confinement{
      // So the analysis that let it run unasked is not all that stands between it and the files.
      .may_write_workspace = mode_ != protocol::Mode::read_only && plan.may_change_files(),
      .may_use_network = plan.call->escape() == Escape::network,
      .hidden = {data_->root, locations::config_folder(scope_->env), locations::socket(scope_->env)},
      .cache_folder = data_->cache_of(scope_->workspace.root())};
  for (const auto path : closed_paths()) confinement.hidden.emplace_back(path);
  confinement.readable = {data_->output_of(tree_id_)};
  if (is_isolated()) confinement.readable.push_back(worktree_folder_);
  if (is_isolated()) confinement.origin = scope_->workspace.root();
  return confinement;
}

}  // namespace subagentd
