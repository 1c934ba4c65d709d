#pragma once

#include "protocol/messages/tool_events.hpp"

/// Answering what agents ask.
namespace subagentd::protocol {

struct RespondToApproval {
  static constexpr std::string_view method = "approval/respond";
  static constexpr std::string_view summary = "Answers an approval. The first answer wins.";
  using Reply = Empty;

  std::string approval_id;
  Answer decision = Answer::deny;
  std::optional<Remember> remember;
  std::optional<std::string> message;

  static void fields(auto& self, auto&& field) {
    field("approvalId", self.approval_id);
    field("decision", self.decision);
    field("remember", self.remember, "Also allow this tool with this exact command, path or host from now on.");
    field("message", self.message, "For the model, with a denial.");
  }
};

struct RespondToQuestion {
  static constexpr std::string_view method = "question/respond";
  static constexpr std::string_view summary = "Answers a question. The first answer wins.";
  using Reply = Empty;

  std::string question_id;
  std::optional<std::string> answer;

  static void fields(auto& self, auto&& field) {
    field("questionId", self.question_id);
    field("answer", self.answer, "Leave it out to decline.");
  }
};

struct ListPending {
  static constexpr std::string_view method = "approval/list";
  static constexpr std::string_view summary = "Lists the approvals and questions that wait for an answer.";
  struct Reply {
    std::vector<ApprovalRequested> approvals;
    std::vector<QuestionAsked> questions;

    static void fields(auto& self, auto&& field) {
      field("approvals", self.approvals);
      field("questions", self.questions);
    }
  };

  std::optional<std::string> session_id;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id, "Any session of a tree. Default: every tree.");
  }
};

}  // namespace subagentd::protocol
