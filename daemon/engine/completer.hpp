#pragma once

#include "base/sync.hpp"
#include "engine/mentions.hpp"
#include "engine/scope.hpp"
#include "protocol/messages/editor_methods.hpp"

namespace subagentd {

/// Completes what the user is typing. Use it on the loop.
class Completer {
 public:
  Task<protocol::CompletePrompt::Reply> complete(const Scope& scope, mentions::Partial partial);

 private:
  Task<> list_files(const Scope& scope);

  /// One workspace's paths, each ended by a NUL. They are kept for the keystrokes that follow, and no longer.
  std::string paths_;
  std::string listed_workspace_;
  loop::Timer expiry_;
  Gate one_at_a_time_{1};
};

}  // namespace subagentd
