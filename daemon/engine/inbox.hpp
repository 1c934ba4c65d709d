#pragma once

#include <algorithm>
#include <set>

#include "base/sync.hpp"
#include "protocol/messages/event.hpp"

namespace subagentd {

/// Something that an agent has asked the user.
template <class Request, class Reply>
struct Ask {
  std::string id;
  std::string session_id;
  Request request;
  std::optional<Reply> reply;
  Signal answered;
};

struct Approval : Ask<protocol::ApprovalRequested, protocol::ApprovalResolved> {
  /// The two sides of its diff, whole. The one thing here that is not in the log: it is of no use once answered.
  std::string before;
  std::string after;
};

using Question = Ask<protocol::QuestionAsked, protocol::QuestionAnswered>;

/// Null if it is not among them.
template <class Asked>
std::shared_ptr<Asked> find_ask(const std::vector<std::shared_ptr<Asked>>& waiting, std::string_view id) {
  const auto found = std::ranges::find_if(waiting, [&](const auto& ask) { return ask->id == id; });
  return found == waiting.end() ? nullptr : *found;
}

/// What a remembered answer covers: this tool, with exactly the command, path or host that was shown.
std::string memory_key(const protocol::ApprovalRequested& request);

/// What waits for the user in one tree, oldest first, and which answers to remember. It is derived from events alone,
/// so it is the same for every client.
class Inbox {
 public:
  void apply(const protocol::Event& event);

  const std::vector<std::shared_ptr<Approval>>& approvals() const { return approvals_; }
  const std::vector<std::shared_ptr<Question>>& questions() const { return questions_; }

  /// Whether this tool was allowed for the rest of the session with this very command or path.
  bool remembers(const protocol::ApprovalRequested& request) const;

 private:
  std::vector<std::shared_ptr<Approval>> approvals_;
  std::vector<std::shared_ptr<Question>> questions_;
  std::set<std::string> remembered_;
};

}  // namespace subagentd
