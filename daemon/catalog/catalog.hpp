#pragma once

#include <functional>
#include <memory>

#include "base/environment.hpp"
#include "catalog/agent.hpp"

namespace subagentd {

/// Whether a project's file may be read although its link leads out of the workspace, or to a secret. It is asked at
/// each load.
using LinkJudge = std::function<bool(std::string_view link, std::string_view target)>;

/// The agents, prompt files and skills of one workspace at one moment. Immutable, so a turn keeps the one that it began
/// with.
class Catalog {
 public:
  /// Blocks, and may be called from several threads. A bad file is a diagnostic, never a failure.
  static std::shared_ptr<const Catalog> load(const Environment& env, std::string_view workspace,
                                             const LinkJudge& may_follow);

  /// In a stable order, by scope and then by name.
  const std::vector<std::shared_ptr<const Agent>>& agents() const { return agents_; }
  const std::vector<std::shared_ptr<const PromptFile>>& prompts() const { return prompts_; }
  const std::vector<std::shared_ptr<const Skill>>& skills() const { return skills_; }

  /// Without regard to case. The error offers the nearest name.
  Result<const Agent*> find(std::string_view name) const;

  protocol::ListAgents::Reply describe() const;

 private:
  std::vector<std::shared_ptr<const Agent>> agents_;
  std::vector<std::shared_ptr<const PromptFile>> prompts_;
  std::vector<std::shared_ptr<const Skill>> skills_;
  std::vector<protocol::Diagnostic> diagnostics_;
};

}  // namespace subagentd
