#pragma once

#include "engine/committer.hpp"
#include "engine/tree.hpp"

namespace subagentd {

/// A session, with the hold on its tree that keeps it in memory.
struct SessionHandle {
  std::shared_ptr<Tree> tree;
  Session* session = nullptr;
};

/// The trees that this process has open. It takes a tree's lock, loads it from the store and ends the turns that a
/// crash left open; when the last hold on a tree goes, so do the tree and its lock. It must outlive them all.
class Forest {
 public:
  explicit Forest(Store& store) : store_(store), committer_(store) {}

  /// An empty tree with a new id.
  Result<std::shared_ptr<Tree>> plant();
  Task<Result<SessionHandle>> open(std::string session_id);

  /// While this lives, no process can open the tree.
  struct Seized {
    protocol::SessionInfo root;
    std::shared_ptr<Tree> hold;
  };
  /// Fails to keep the tree as it is. It runs off the loop.
  using Objection = std::function<Result<void>(const protocol::SessionInfo& root)>;

  /// Takes a tree out of use, without loading it, so that it can be deleted. Refuses a subagent, and a tree at work.
  Task<Result<Seized>> seize(std::string root_id, Objection objection);
  bool is_open(const std::string& root_id) const { return holders_.contains(root_id); }

  /// Ends the open turns of every tree that no process is running.
  Task<> recover_abandoned();

  std::vector<std::shared_ptr<Tree>> open_trees() const;
  std::list<loop::Callback>& commit_listeners() { return committer_.listeners(); }
  Task<> drain() { return committer_.drain(); }

 private:
  std::shared_ptr<Tree> find(const std::string& root_id) const;
  Result<std::shared_ptr<Tree>> lock(const std::string& root_id);
  Task<Result<std::shared_ptr<Tree>>> load(std::string root_id);

  Store& store_;
  Committer committer_;
  std::unordered_map<std::string, std::weak_ptr<Tree>> trees_;
  /// How many Tree objects share each lock: two, while a spoilt one is still held.
  std::unordered_map<std::string, int> holders_;
  std::unordered_map<std::string, std::weak_ptr<Tree>> seized_;
  /// Openings pass one at a time, which keeps requests in order and a half-loaded tree out of sight.
  Gate opening_{1};
};

}  // namespace subagentd
