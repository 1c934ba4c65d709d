#include "engine/asking.hpp"

#include "base/ids.hpp"

namespace subagentd {
namespace {

using namespace protocol;

/// `refusal` is logged as the reply if no client gives one.
template <class Asked, class Reply>
Task<Reply> wait_for(const Turn& turn, std::shared_ptr<Asked> ask, Reply refusal, std::stop_token stop) {
  const bool may_wait = turn.scope->on_ask == OnAsk::wait;
  while (may_wait && !ask->reply && !stop.stop_requested()) co_await ask->answered.wait(stop);
  refusal.by = may_wait ? SettledBy::turn_end : SettledBy::on_ask;
  if (!ask->reply) turn.emit(refusal);
  co_return ask->reply.value_or(refusal);
}

}  // namespace

Failure denied(std::string_view why) {
  return failure(ErrorCode::denied, "Denied: {}. Do not try another way to do the same thing.", why);
}

bool must_ask(const Turn& turn, const permission::Verdict& verdict, const ApprovalRequested& request) {
  if (verdict.decision != permission::Decision::ask) return false;
  return !verdict.can_remember ||
         !(turn.tree->inbox().remembers(request) || turn.scope->remembered.contains(memory_key(request)));
}

Task<Result<void>> obtain(const Turn& turn, const permission::Verdict& verdict, ApprovalRequested request,
                          std::optional<tools::Preview> preview) {
  if (verdict.decision == permission::Decision::deny) co_return denied(verdict.reason);
  if (!must_ask(turn, verdict, request)) co_return Result<void>();

  ApprovalResolved refusal{request.approval_id = new_id("ask"), Answer::deny};
  request.agent_path = turn.session.agent_path();
  request.reason = verdict.reason;
  request.can_remember = verdict.can_remember;
  auto key = memory_key(request);
  if (preview) request.diff = std::move(preview->diff);
  turn.emit(std::move(request));
  const auto approval = turn.tree->inbox().approvals().back();
  if (preview) {
    approval->before = std::move(preview->before);
    approval->after = std::move(preview->after);
  }
  const auto answer = co_await wait_for(turn, approval, std::move(refusal), turn.stop());

  if (answer.remember == Remember::workspace) turn.scope->remembered.insert(std::move(key));
  if (answer.decision == Answer::allow) co_return Result<void>();
  if (answer.by == SettledBy::turn_end) co_return failure(ErrorCode::cancelled, "Cancelled before it ran.");
  if (answer.by == SettledBy::on_ask)
    co_return denied(
        fmt::format("this needs the user's approval ({}), and no one is there to give it", verdict.reason));
  co_return denied(answer.message ? fmt::format("the user refused, saying \"{}\"", *answer.message)
                                  : "the user refused");
}

Task<QuestionAnswered> ask_question(const Turn& turn, QuestionAsked question, std::stop_token stop) {
  const auto id = question.question_id = new_id("ask");
  question.agent_path = turn.session.agent_path();
  turn.emit(std::move(question));
  return wait_for(turn, turn.tree->inbox().questions().back(), QuestionAnswered{id}, std::move(stop));
}

void respond(Tree& tree, const Approval& approval, const RespondToApproval& response) {
  tree.emit(approval.session_id,
            ApprovalResolved{approval.id, response.decision, SettledBy::client, response.remember, response.message});
  if (!response.remember) return;
  const auto key = memory_key(approval.request);
  for (const auto& other : std::vector(tree.inbox().approvals())) {
    if (other->request.can_remember && memory_key(other->request) == key) {
      tree.emit(other->session_id, ApprovalResolved{other->id, Answer::allow, SettledBy::remembered});
    }
  }
}

}  // namespace subagentd
