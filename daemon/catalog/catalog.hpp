#pragma once

#include <memory>

#include "base/environment.hpp"
#include "catalog/agent.hpp"

namespace subagentd {

/// The agents of one workspace at one moment. Immutable, so a turn keeps the one that it began with.
class Catalog {
 public:
  /// Blocks, and may be called from several threads. A bad file is a diagnostic, never a failure.
  static std::shared_ptr<const Catalog> load(const Environment& env, std::string_view workspace);

  const std::vector<Agent>& agents() const { return agents_; }

  /// Without regard to case. The error offers the nearest name.
  Result<const Agent*> find(std::string_view name) const;

  protocol::ListAgents::Reply describe() const;

 private:
  std::vector<Agent> agents_;
  std::vector<protocol::Diagnostic> diagnostics_;
};

}  // namespace subagentd
