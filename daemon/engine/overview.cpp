#include "engine/overview.hpp"

#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t longest_question = 200;

WorkState state_of(const Session& session, const Inbox& inbox) {
  if (!session.turn) return WorkState::subagents;
  const auto is_its = [&](const auto& ask) { return ask->session_id == session.id; };
  if (std::ranges::any_of(inbox.approvals(), is_its) || std::ranges::any_of(inbox.questions(), is_its))
    return WorkState::user;
  if (!session.turn->running_calls.empty()) return WorkState::tool;
  if (session.turn->request == RequestState::queued) return WorkState::queued;
  if (session.turn->request == RequestState::throttled) return WorkState::throttled;

  // The model is asked once its last message has had all its results, unless that message was an answer.
  if (session.history.empty() || session.history.back().role != Role::assistant) return WorkState::model;
  const auto& calls = session.history.back().calls;
  const bool has_results = std::ranges::all_of(calls, [](const auto& call) { return call.result.has_value(); });
  return !calls.empty() && has_results ? WorkState::model : WorkState::subagents;
}

class Survey {
 public:
  void add(Tree& tree) {
    WorkingTree working{tree.workspace().root(), INT64_MAX};
    if (tree.running_turns() == 0 || !add(tree.root(), tree.inbox(), working)) return;
    for (const auto& ask : tree.inbox().approvals())
      working.pending.push_back({ask->id, ask->request.agent_path, ask->request.title});
    for (const auto& ask : tree.inbox().questions())
      working.pending.push_back(
          {ask->id, ask->request.agent_path, text::summary(ask->request.question, longest_question)});
    overview_.trees.push_back(std::move(working));
  }

  Overview finish() {
    std::ranges::sort(overview_.trees, {},
                      [](const auto& tree) { return std::tie(tree.started_ms, tree.sessions[0].session_id); });
    std::ranges::sort(overview_.queues, {}, &ProviderQueue::provider);
    return std::move(overview_);
  }

 private:
  /// False, and nothing is added, if nothing runs at or below it.
  bool add(const Session& session, const Inbox& inbox, WorkingTree& tree) {
    const auto state = state_of(session, inbox);
    auto& added = tree.sessions.emplace_back(
        WorkingSession{session.id, session.info.parent_id, session.agent(), session.info.title.value_or(""), state});
    if (session.turn) {
      if (!session.turn->running_calls.empty()) added.tool_title = session.turn->running_calls.back().title;
      tree.started_ms = std::min(tree.started_ms, session.turn->started_ms);
      tree.usage += session.turn->result.total_usage;  // A child's enters its parent's only when it ends.
      count_request(session.last_model, state);
    }
    bool is_working = session.turn.has_value();
    for (const auto* child : session.children) is_working = add(*child, inbox, tree) || is_working;
    if (!is_working) tree.sessions.pop_back();
    return is_working;
  }

  void count_request(std::string_view model, WorkState state) {
    if (state != WorkState::queued && state != WorkState::throttled && state != WorkState::model) return;
    const auto provider = text::take_until(model, '/');
    const auto known = std::ranges::find(overview_.queues, provider, &ProviderQueue::provider);
    auto& queue =
        known != overview_.queues.end() ? *known : overview_.queues.emplace_back(ProviderQueue{std::string(provider)});
    ++(state == WorkState::model ? queue.in_flight : state == WorkState::queued ? queue.queued : queue.throttled);
  }

  Overview overview_;
};

}  // namespace

Overview overview_of(const std::vector<std::shared_ptr<Tree>>& trees) {
  Survey survey;
  for (const auto& tree : trees) survey.add(*tree);
  return survey.finish();
}

}  // namespace subagentd
