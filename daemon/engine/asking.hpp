#pragma once

#include "engine/turn.hpp"
#include "permission/decide.hpp"
#include "protocol/messages/inbox_methods.hpp"
#include "tools/tool.hpp"

/// Both ends of an approval or a question: the turn that waits, and the client that answers.
namespace subagentd {

Failure denied(std::string_view why);

/// Whether the verdict leaves it to the user, and no remembered answer settles it.
bool must_ask(const Turn& turn, const permission::Verdict& verdict, const protocol::ApprovalRequested& request);

/// Succeeds if the verdict allows it, or the user does. These two end when a client answers, at once if none may be
/// waited for, and when the turn is stopped. They fill in the id and the agent's path.
Task<Result<void>> obtain(const Turn& turn, const permission::Verdict& verdict, protocol::ApprovalRequested request,
                          std::optional<tools::Preview> preview = std::nullopt);
Task<protocol::QuestionAnswered> ask_question(const Turn& turn, protocol::QuestionAsked question, std::stop_token stop);

/// A remembered answer also settles all who wait with the same request.
void respond(Tree& tree, const Approval& approval, const protocol::RespondToApproval& response);

}  // namespace subagentd
