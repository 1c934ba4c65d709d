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
  session.apply(event);
  inbox_.apply(event);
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
