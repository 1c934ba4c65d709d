#include "engine/tree.hpp"

#include <algorithm>

namespace subagentd {

Tree::Tree(std::string root_id, Committer& committer)
    : log_(std::move(root_id), committer, [this](const Error& error) { interrupt(error); }) {}

void Tree::emit(const std::string& session_id, protocol::EventBody body) {
  protocol::Event event(session_id, std::move(body));
  log_.stamp(event);
  if (event.seq) apply(event);
  TreeLog::append(log(), std::move(event));
}

void Tree::replay(const protocol::Event& event) {
  apply(event);
  log_.resume_after(event.seq.value_or(0));
}

void Tree::apply(const protocol::Event& event) {
  auto& session = sessions_[event.session_id];
  if (const auto* started = event.as<protocol::SessionStarted>()) {
    session.id = event.session_id;
    if (started->workspace) workspace_ = Workspace(*started->workspace);
    if (started->parent_id) {
      session.parent = &sessions_.at(*started->parent_id);
      session.parent->children.push_back(&session);
    }
  }
  if (const auto* taken = event.as<protocol::SnapshotTaken>()) snapshot_ = {taken->snapshot, event.seq.value_or(0)};
  session.apply(event);
  inbox_.apply(event);
}

Workspace Tree::workspace_of(const Session* session) const {
  while (session != nullptr && !session->worktree) session = session->parent;
  return session != nullptr ? Workspace(session->worktree->workspace) : workspace_;
}

Task<> Tree::stop_jobs_of(Session& session) {
  std::set<std::string> owners;
  if (jobs_.running() > 0) std::ranges::transform(session.subtree(), std::inserter(owners, owners.end()), &Session::id);
  return jobs_.stop_all_of(std::move(owners));
}

void Tree::stay_while_jobs_run() {
  if (jobs_.running() > 0 && !std::exchange(stays_for_jobs_, true)) loop::spawn(stay(shared_from_this()));
}

Task<> Tree::stay(std::shared_ptr<Tree> self) {
  while (self->jobs_.running() > 0) co_await self->jobs_.until_none_run();
  self->stays_for_jobs_ = false;
}

void Tree::interrupt(const Error& reason) {
  interruption_ = reason;
  for (auto& [id, session] : sessions_) session.stop.request_stop();
}

std::size_t Tree::running_turns() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(sessions_, [](const auto& each) { return each.second.turn.has_value(); }));
}

}  // namespace subagentd
