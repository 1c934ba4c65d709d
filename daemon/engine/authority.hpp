#pragma once

#include "engine/call_plan.hpp"
#include "engine/services.hpp"
#include "permission/decide.hpp"

namespace subagentd {

struct Turn;

/// What one agent may do in one place at one moment: its rules, its mode and what is closed to it, put to permission/.
/// It holds no session, so a copy may be asked on any thread. Make one for each decision: the mode can change.
class Authority {
 public:
  struct Part {
    std::string subject;
    permission::Verdict verdict;
  };

  /// The mode is the narrowest of the session's, its ancestors' and their agents'.
  static Authority of(const Turn& turn);
  /// For an agent that is not running.
  Authority(std::shared_ptr<const Scope> scope, const DataFolder& data, const Agent& agent, protocol::Mode mode);

  /// The strictest verdict of the call's parts, which are listed if `parts` is given.
  permission::Verdict judge(const CallPlan& plan, std::vector<Part>* parts = nullptr) const;
  permission::Verdict judge(const permission::Action& action) const;
  /// For a command that is not harmless and that no pattern matches, in the sandbox.
  permission::Verdict judge_any_command(bool sandboxed = true) const;
  /// An empty `tool` is a file that something reads along the way.
  permission::Verdict judge_file(std::string_view tool, permission::Effect effect, const Place& place) const;

  /// Why every call of the tool would be refused, if it would. A model is not offered such a tool.
  std::optional<permission::Verdict> refusal_of(const tools::Tool& tool) const;
  /// The same for all the tools that an MCP server could have.
  std::optional<permission::Verdict> refusal_of_server(std::string_view server) const;

  /// For a call that has been permitted.
  permission::ReadFilter read_filter(const CallPlan& plan) const;
  std::optional<permission::Confinement> confinement(const CallPlan& plan) const;

  /// As it is in the workspace that a worktree's changes are merged into.
  Authority in(Workspace workspace) const;
  const Workspace& workspace() const { return workspace_; }
  protocol::Mode mode() const { return mode_; }

 private:
  permission::Policy policy() const { return {mode_, sources_, home_}; }
  bool is_isolated() const { return workspace_.root() != scope_->workspace.root(); }
  /// In the user's workspace, for a path in a copy of it.
  std::string original_of(std::string_view path) const;
  std::optional<permission::Verdict> lack_of(tools::Tool::Need need) const;
  bool reads_as_own(std::string_view path) const;
  /// Other agents' knowledge, and our own data.
  std::vector<std::string_view> closed_paths() const;
  std::optional<permission::Verdict> closure_of(std::string_view path, permission::Effect effect) const;
  permission::Verdict judge_command(const CallPlan& plan, std::vector<Part>* parts) const;
  permission::Verdict judge_command_file(const CallPlan::File& file, bool sandboxed) const;
  permission::Verdict judge_escape(const CallPlan& plan) const;

  std::shared_ptr<const Scope> scope_;
  const DataFolder* data_;
  const Agent* agent_;
  protocol::Mode mode_;
  std::array<permission::Source, 3> sources_;
  Workspace workspace_;
  std::string worktree_folder_;  ///< Holds `workspace_`, if that is a copy.
  std::string home_;
  std::string tree_id_ = "none";
  std::int64_t depth_ = 0;
};

permission::Effect effect_of(const tools::Tool& tool);

}  // namespace subagentd
