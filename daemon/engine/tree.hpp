#pragma once

#include <unordered_map>

#include "config/mcp_definition.hpp"
#include "engine/inbox.hpp"
#include "engine/session.hpp"
#include "engine/tree_log.hpp"
#include "tools/jobs.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

/// A root session and its descendants, in memory and locked by this process for as long as anyone holds it: a running
/// turn, an event on its way to the store, a subscription or a request.
class Tree : public std::enable_shared_from_this<Tree> {
 public:
  Tree(std::string root_id, Committer& committer);

  /// The only way that anything in a tree changes.
  void emit(const std::string& session_id, protocol::EventBody body);
  /// Applies an event that is in the store already.
  void replay(const protocol::Event& event);

  /// Stops every turn, for a reason that is not the user's wish.
  void interrupt(const Error& reason);
  const std::optional<Error>& interruption() const { return interruption_; }

  const std::string& id() const { return log_.root_id(); }
  Session& session(const std::string& session_id) { return sessions_.at(session_id); }
  Session& root() { return session(id()); }
  const std::unordered_map<std::string, Session>& sessions() const { return sessions_; }
  std::size_t running_turns() const;

  const Workspace& workspace() const { return workspace_; }
  /// The nearest worktree at or above the session; else, and for no session, the tree's own.
  Workspace workspace_of(const Session* session) const;
  const Inbox& inbox() const { return inbox_; }
  /// Holding the log holds the tree.
  std::shared_ptr<TreeLog> log() { return {shared_from_this(), &log_}; }

  struct Snapshot {
    std::string id;
    std::int64_t seq = 0;
  };
  const std::optional<Snapshot>& snapshot() const { return snapshot_; }
  /// Commands wait here while it is being taken.
  Gate& snapshot_gate() { return snapshot_gate_; }

  /// Merges into one file take turns, so that each is worked out, and approved, against the one before.
  Gate& merge_gate(const std::string& path) { return merge_gates_.try_emplace(path, 1).first->second; }

  tools::Jobs& jobs() { return jobs_; }
  /// Those of the session and its descendants.
  Task<> stop_jobs_of(Session& session);
  /// Keeps the tree in memory for as long as a command of it runs in the background.
  void stay_while_jobs_run();

  /// The MCP servers of the editor that last opened it. They may hold secrets, so they are never stored.
  std::vector<McpDefinition>& editor_servers() { return editor_servers_; }

  /// Requests about this tree pass through one at a time, so that they take effect in the order sent.
  Gate& turnstile() { return turnstile_; }

 private:
  void apply(const protocol::Event& event);
  static Task<> stay(std::shared_ptr<Tree> self);

  TreeLog log_;
  Workspace workspace_{""};
  std::unordered_map<std::string, Session> sessions_;
  Inbox inbox_;
  std::optional<Error> interruption_;
  std::optional<Snapshot> snapshot_;
  Gate snapshot_gate_{1};
  std::map<std::string, Gate> merge_gates_;
  tools::Jobs jobs_;
  bool stays_for_jobs_ = false;
  std::vector<McpDefinition> editor_servers_;
  Gate turnstile_{1};
};

}  // namespace subagentd
