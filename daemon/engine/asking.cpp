#include "engine/asking.hpp"

#include "base/ids.hpp"

namespace subagentd {
namespace {

using namespace protocol;

/// `refusal` is logged as the reply if no client gives one.
template <class Request, class Reply>
Task<Reply> wait_for(const Turn& turn, std::shared_ptr<Ask<Request, Reply>> ask, Reply refusal) {
  const bool may_wait = turn.scope->on_ask == OnAsk::wait;
  while (may_wait && !ask->reply && !turn.is_stopped()) co_await ask->answered.wait(turn.stop());
  refusal.by = may_wait ? SettledBy::turn_end : SettledBy::on_ask;
  if (!ask->reply) turn.emit(refusal);
  co_return ask->reply.value_or(refusal);
}

}  // namespace

Task<ApprovalResolved> request_approval(const Turn& turn, ApprovalRequested request) {
  const auto id = request.approval_id = new_id("ask");
  request.agent_path = turn.session.agent_path();
  turn.emit(std::move(request));
  return wait_for(turn, turn.tree->inbox().approvals().back(), ApprovalResolved{id, Answer::deny});
}

Task<QuestionAnswered> ask_question(const Turn& turn, QuestionAsked question) {
  const auto id = question.question_id = new_id("ask");
  question.agent_path = turn.session.agent_path();
  turn.emit(std::move(question));
  return wait_for(turn, turn.tree->inbox().questions().back(), QuestionAnswered{id});
}

bool respond(Tree& tree, const RespondToApproval& response) {
  const auto approval = find_ask(tree.inbox().approvals(), response.approval_id);
  if (!approval) return false;
  const bool remembered = response.remember && response.decision == Answer::allow && approval->request.can_remember;
  tree.emit(approval->session_id, ApprovalResolved{approval->id, response.decision, SettledBy::client,
                                                   remembered ? response.remember : std::nullopt, response.message});
  if (!remembered) return true;
  for (const auto& other : std::vector(tree.inbox().approvals())) {
    if (other->request.can_remember && tree.inbox().remembers(other->request)) {
      tree.emit(other->session_id, ApprovalResolved{other->id, Answer::allow, SettledBy::remembered});
    }
  }
  return true;
}

bool respond(Tree& tree, const RespondToQuestion& response) {
  const auto question = find_ask(tree.inbox().questions(), response.question_id);
  if (question) tree.emit(question->session_id, QuestionAnswered{question->id, SettledBy::client, response.answer});
  return question != nullptr;
}

}  // namespace subagentd
