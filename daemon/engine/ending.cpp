#include "engine/ending.hpp"

#include <algorithm>
#include <ranges>

#include "protocol/text.hpp"
#include "tools/tool.hpp"

namespace subagentd {
namespace {

using namespace protocol;

std::string listed(std::string_view label, const std::vector<std::string>& items) {
  constexpr std::size_t most_listed = 40;
  if (items.empty()) return "";
  const auto count = std::min(items.size(), most_listed);
  const std::vector<std::string_view> shown(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count));
  return fmt::format(" {}: {}{}.", label, text::join(shown, "; "),
                     count < items.size() ? fmt::format("; and {} more", items.size() - count) : "");
}

void withdraw_asks(Tree& tree, const Session& session) {
  for (const auto& approval : std::vector(tree.inbox().approvals())) {
    if (approval->session_id == session.id)
      tree.emit(session.id, ApprovalResolved{approval->id, Answer::deny, SettledBy::turn_end});
  }
  for (const auto& question : std::vector(tree.inbox().questions())) {
    if (question->session_id == session.id) tree.emit(session.id, QuestionAnswered{question->id, SettledBy::turn_end});
  }
}

ToolFinished short_report_of(const TurnResult& child) {
  auto report = report_of(child);
  if (report.output.size() > tools::max_output_bytes) {
    report.output = fmt::format("{}\n[The rest is cut. Ask the subagent for it.]",
                                text::head(report.output, tools::max_output_bytes));
  }
  return report;
}

/// A call that was under way is never run again, since it may have had its effect.
ToolFinished outcome_of_open_call(Session& session, const ToolCall& call) {
  auto& turn = *session.turn;
  const auto delegated = std::ranges::find(turn.delegated, call.id, &Session::Delegated::call_id);
  if (delegated == turn.delegated.end()) {
    return {.status = ToolStatus::cancelled,
            .output = "This call was interrupted, and its outcome is unknown. Check what it did before you repeat it."};
  }
  delegated->awaits_message = false;
  return short_report_of(turn.result.children.at(static_cast<std::size_t>(delegated - turn.delegated.begin())));
}

void pass_on_background_results(Tree& tree, const Session& session) {
  const auto& turn = *session.turn;
  for (std::size_t index = 0; index < turn.delegated.size(); ++index) {
    if (!turn.delegated[index].awaits_message) continue;
    const auto& child = turn.result.children[index];
    tree.emit(session.id,
              MessageQueued{{.text = short_report_of(child).output, .from_turn_id = child.turn_id}, Role::daemon});
  }
}

void close_open_calls(Tree& tree, Session& session) {
  if (session.history.empty()) return;
  for (const auto& each : session.history.back().calls) {
    if (each.result) continue;
    auto outcome = outcome_of_open_call(session, each.call);
    outcome.tool_call_id = each.call.id;
    outcome.title = each.call.tool;
    tree.emit(session.id, std::move(outcome));
  }
}

}  // namespace

void end_turn(Tree& tree, Session& session, const Ending& ending, std::int64_t end_ms) {
  if (!session.turn) return;
  withdraw_asks(tree, session);
  close_open_calls(tree, session);
  pass_on_background_results(tree, session);
  admit_queued(tree, session);
  auto result = std::move(session.turn->result);  // The event ends the turn.
  result.status = ending.status;
  result.error = ending.error;
  result.handoffs = ending.handoffs;
  result.output = ending.output;
  result.answered_by = ending.answered_by;
  if (session.worktree) result.unmerged = Unmerged{session.worktree->workspace, ending.unmerged};
  result.duration_ms = std::max<std::int64_t>(end_ms - session.turn->started_ms, 0);
  tree.emit(session.id, TurnFinished{std::move(result)});
}

void end_abandoned_turns(Tree& tree) {
  const Ending ending{
      TurnStatus::interrupted,
      Error{ErrorCode::shutting_down, "The daemon died during this turn. A new prompt goes on from here."}};
  const auto sessions = tree.root().subtree();
  std::int64_t last_sign_of_life = 0;
  for (const auto* session : sessions) last_sign_of_life = std::max(last_sign_of_life, session->last_event_ms);
  for (auto* session : std::views::reverse(sessions)) end_turn(tree, *session, ending, last_sign_of_life);
}

void admit_queued(Tree& tree, Session& session) {
  while (!session.queued.empty())
    tree.emit(session.id, MessageCompleted{session.queued.front(), session.queued.front().role});
}

ToolFinished report_of(const TurnResult& child) {
  auto facts = fmt::format("{} {}: {}.{}{}{}", child.agent, child.session_id, name_of(child.status),
                           child.error ? " " + child.error->message : "", listed("Changed", child.changed_files),
                           listed("Denied", child.denied));
  if (child.unmerged) {
    facts += fmt::format("{} Its own versions are kept in {}.",
                         listed("NOT merged into the workspace", child.unmerged->paths), child.unmerged->worktree);
  }
  const auto& answer = child.output ? child.output->text : child.text;
  const auto status = child.status == TurnStatus::completed   ? ToolStatus::completed
                      : child.status == TurnStatus::cancelled ? ToolStatus::cancelled
                                                              : ToolStatus::failed;
  return {.status = status,
          .output = fmt::format("[{}]\n{}", text::replace_all(facts, "\n", " "),
                                answer.empty() ? "(It said nothing.)" : answer)};
}

}  // namespace subagentd
