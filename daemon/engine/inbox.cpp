#include "engine/inbox.hpp"

namespace subagentd {
namespace {

using namespace protocol;

template <class Asked>
std::shared_ptr<Asked> settle(std::vector<std::shared_ptr<Asked>>& waiting, std::string_view id, const auto& reply) {
  auto ask = find_ask(waiting, id);
  if (!ask) return nullptr;
  std::erase(waiting, ask);
  ask->reply = reply;
  ask->answered.notify_all();
  return ask;
}

}  // namespace

std::string memory_key(const ApprovalRequested& request) {
  const auto what = request.subject.value_or(request.command.value_or(request.path.value_or(request.title)));
  return fmt::format("{}{}: {}", request.tool, request.beyond ? fmt::format(" ({})", name_of(*request.beyond)) : "",
                     what);
}

void Inbox::apply(const Event& event) {
  if (const auto* requested = event.as<ApprovalRequested>()) {
    approvals_.push_back(std::make_shared<Approval>(Approval{{requested->approval_id, event.session_id, *requested}}));
  } else if (const auto* asked = event.as<QuestionAsked>()) {
    questions_.push_back(std::make_shared<Question>(Question{asked->question_id, event.session_id, *asked}));
  } else if (const auto* answered = event.as<QuestionAnswered>()) {
    settle(questions_, answered->question_id, *answered);
  } else if (const auto* resolved = event.as<ApprovalResolved>()) {
    const auto approval = settle(approvals_, resolved->approval_id, *resolved);
    if (approval && approval->request.can_remember && resolved->remember == Remember::session &&
        resolved->decision == Answer::allow) {
      remembered_.insert(memory_key(approval->request));
    }
  }
}

bool Inbox::remembers(const ApprovalRequested& request) const {
  return !remembered_.empty() && remembered_.contains(memory_key(request));
}

}  // namespace subagentd
