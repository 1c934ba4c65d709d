#pragma once

#include <memory>

#include "base/environment.hpp"
#include "catalog/agent.hpp"
#include "catalog/shelf.hpp"
#include "catalog/survey.hpp"

namespace subagentd {

/// The agents, prompt files and skills of one workspace at one moment. Immutable, so a turn keeps the one that it began
/// with.
class Catalog {
 public:
  /// Blocks, and may be called from several threads. A bad file is a diagnostic, never a failure. Only files that have
  /// changed since the last call are read. `workspace` has its links resolved.
  static std::shared_ptr<const Catalog> load(const Environment& env, std::string_view workspace,
                                             const LinkJudge& may_follow);

  /// In a stable order, by scope and then by name.
  const std::vector<std::shared_ptr<const Agent>>& agents() const { return agents_.all(); }
  const std::vector<std::shared_ptr<const PromptFile>>& prompts() const { return prompts_.all(); }
  const std::vector<std::shared_ptr<const Skill>>& skills() const { return skills_.all(); }
  const std::vector<protocol::Diagnostic>& diagnostics() const { return diagnostics_; }

  /// Without regard to case. The error offers the nearest names, or says why the file of that name is not loaded.
  Result<const Agent*> find(std::string_view name) const { return agents_.find(name, "agent"); }
  Result<const PromptFile*> find_prompt(std::string_view name) const { return prompts_.find(name, "prompt"); }
  Result<const Skill*> find_skill(std::string_view name) const { return skills_.find(name, "skill"); }

  /// The file that has an agent's name, also if it is refused or disabled. Empty for a built-in agent, or for none.
  std::string_view agent_file(std::string_view name) const { return agents_.path_of(name); }

  protocol::ListAgents::Reply describe() const;

 private:
  friend class CatalogBuilder;

  catalog::Shelf<Agent> agents_;
  catalog::Shelf<PromptFile> prompts_;
  catalog::Shelf<Skill> skills_;
  std::vector<protocol::Diagnostic> diagnostics_;
};

protocol::AgentInfo describe(const Agent& agent);

}  // namespace subagentd
