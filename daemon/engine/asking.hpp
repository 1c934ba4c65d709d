#pragma once

#include "engine/turn.hpp"
#include "protocol/messages/inbox_methods.hpp"

/// Both ends of an approval or a question: the turn that waits, and the client that answers.
namespace subagentd {

/// These fill in the id and the agent's path. They end when a client answers, at once if none may be waited for, and
/// when the turn is stopped.
Task<protocol::ApprovalResolved> request_approval(const Turn& turn, protocol::ApprovalRequested request);
Task<protocol::QuestionAnswered> ask_question(const Turn& turn, protocol::QuestionAsked question);

/// These say whether it was waiting in this tree. A remembered answer also settles all who wait with the same request.
bool respond(Tree& tree, const protocol::RespondToApproval& response);
bool respond(Tree& tree, const protocol::RespondToQuestion& response);

}  // namespace subagentd
