#include "engine/forest.hpp"

#include "base/ids.hpp"
#include "base/log.hpp"
#include "engine/ending.hpp"

namespace subagentd {
namespace {

Failure deleted(std::string_view root_id) {
  return failure(ErrorCode::not_found, "The session {} has been deleted.", root_id);
}

}  // namespace

Result<std::shared_ptr<Tree>> Forest::plant() {
  auto tree = lock(new_id("ses"));
  if (tree) trees_[(*tree)->id()] = *tree;
  return tree;
}

Task<Result<SessionHandle>> Forest::open(std::string session_id) {
  const auto turn_to_open = co_await opening_.enter(std::stop_token());
  auto tree = find(session_id);
  if (!tree) {
    const auto stored = co_await store_.find(session_id);
    if (!stored) co_return failure(stored.error());
    tree = find(stored->root_id);
    if (!tree) {
      auto loaded = co_await load(stored->root_id);
      if (!loaded) co_return failure(loaded.error());
      tree = std::move(*loaded);
    }
  }
  if (const auto& error = tree->log()->failure()) co_return failure(*error);
  co_return SessionHandle{tree, &tree->session(session_id)};
}

Task<Result<Forest::Seized>> Forest::seize(std::string root_id, Objection objection) {
  const auto turn_to_open = co_await opening_.enter(std::stop_token());
  const auto open = find(root_id);
  Gate::Permit in_order;
  if (open) {
    in_order = co_await open->turnstile().enter(std::stop_token());
    if (open->running_turns() + open->jobs().running() > 0) {
      co_return failure(ErrorCode::conflict,
                        "The session {0} is still at work. Wait for it, or stop it with `subagentd cancel {0}`.",
                        root_id);
    }
    co_await open->log()->stored();
  }
  auto hold = lock(root_id);
  if (!hold) co_return failure(hold.error());
  const auto root = co_await store_.find(root_id);
  if (!root) co_return failure(root.error());
  if (root->parent_id) {
    co_return failure(ErrorCode::invalid_params,
                      "That is a subagent, whose answer is part of its parent's history. Delete its root, {}.",
                      root->root_id);
  }
  const auto ask = [&] { return objection(*root); };
  const auto allowed = co_await loop::offload(ask);
  if (!allowed) co_return failure(allowed.error());

  if (open) open->log()->fail(deleted(root_id).value());
  std::erase_if(seized_, [](const auto& each) { return each.second.expired(); });
  seized_[root_id] = *hold;
  co_return Seized{*root, std::move(*hold)};
}

Task<> Forest::recover_abandoned() {
  const auto roots = co_await store_.unfinished_trees();
  if (!roots) co_return;
  for (const auto& root_id : *roots) {
    const auto opened = co_await open(root_id);
    if (!opened && opened.error().code != ErrorCode::session_locked) log::error("{}", opened.error().message);
  }
}

std::vector<std::shared_ptr<Tree>> Forest::open_trees() const {
  std::vector<std::shared_ptr<Tree>> trees;
  for (const auto& [id, weak] : trees_) {
    if (auto tree = weak.lock()) trees.push_back(std::move(tree));
  }
  return trees;
}

std::shared_ptr<Tree> Forest::find(const std::string& root_id) const {
  const auto found = trees_.find(root_id);
  auto tree = found == trees_.end() ? nullptr : found->second.lock();
  // After a failed commit it knows more than the store does. Once it has stopped, the store's version replaces it.
  const bool spoilt = tree && tree->log()->failure() && tree->running_turns() == 0;
  return spoilt ? nullptr : tree;
}

Result<std::shared_ptr<Tree>> Forest::lock(const std::string& root_id) {
  if (const auto seized = seized_.find(root_id); seized != seized_.end() && !seized->second.expired())
    return deleted(root_id);
  if (!store_.try_lock(root_id)) {
    return failure(ErrorCode::session_locked,
                   "The session {} is open in another subagentd process. Use it there, or wait until that lets it go.",
                   root_id);
  }
  ++holders_[root_id];
  const auto release = [this](Tree* tree) {
    const std::unique_ptr<Tree> owner(tree);
    if (--holders_[tree->id()] > 0) return;
    holders_.erase(tree->id());
    trees_.erase(tree->id());
    store_.unlock(tree->id());
  };
  return std::shared_ptr<Tree>(std::make_unique<Tree>(root_id, committer_).release(), release);
}

Task<Result<std::shared_ptr<Tree>>> Forest::load(std::string root_id) {
  auto locked = lock(root_id);
  if (!locked) co_return locked;
  const auto& tree = *locked;
  for (;;) {
    const auto page = co_await store_.read(root_id, tree->log()->stored_seq(), INT64_MAX);
    if (!page) co_return failure(page.error());
    if (page->empty()) break;
    for (const auto& record : *page) tree->replay(record.event);
  }
  if (tree->sessions().empty()) co_return deleted(root_id);  // By another process, just now.
  end_abandoned_turns(*tree);
  trees_[root_id] = tree;
  const auto stored = co_await tree->log()->stored();
  if (!stored) co_return failure(stored.error());
  co_return locked;
}

}  // namespace subagentd
