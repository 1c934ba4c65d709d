#include "cli/inbox.hpp"

#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "protocol/messages/inbox_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

std::string bounds_of(const ApprovalRequested& approval) {
  if (!approval.beyond) return "";
  return paint(Colour::red,
               *approval.beyond == Beyond::network ? "  It gets the network." : "  It runs with no sandbox.") +
         '\n';
}

std::string lines_for(const ApprovalRequested& approval) {
  return fmt::format("{} asks: {} {}\n{}{}{}", paint(Colour::yellow, path_text(approval.agent_path)),
                     paint(Colour::bold, one_line(approval.title)),
                     paint(Colour::dim, '(' + one_line(approval.reason) + ')'),
                     quoted(approval.command.value_or(""), Quote::exact),
                     quoted(approval.diff.value_or(""), Quote::diff), bounds_of(approval));
}

std::string lines_for(const QuestionAsked& question) {
  auto lines = fmt::format("{} asks:\n{}", paint(Colour::yellow, path_text(question.agent_path)),
                           quoted(question.question, Quote::prose));
  for (std::size_t index = 0; index < question.options.size(); ++index) {
    lines += fmt::format("  {}. {}\n", index + 1, one_line(question.options[index]));
  }
  return lines;
}

std::optional<RespondToApproval> response_to(const ApprovalRequested& approval, std::string_view line) {
  const auto word = text::lower(text::take_until(line, ' '));
  RespondToApproval response{approval.approval_id, Answer::allow};
  if (word == "n" || word == "no") {
    response.decision = Answer::deny;
    if (!text::trim(line).empty()) response.message = text::trim(line);
  } else if (line.empty() && approval.can_remember && (word == "a" || word == "always" || word == "w")) {
    response.remember = word == "w" ? Remember::workspace : Remember::session;
  } else if (!line.empty() || (word != "y" && word != "yes")) {
    return std::nullopt;
  }
  return response;
}

RespondToQuestion response_to(const QuestionAsked& question, std::string_view line) {
  RespondToQuestion response{question.question_id};
  if (!line.empty()) response.answer = line;
  for (std::size_t index = 0; index < question.options.size(); ++index) {
    if (line == std::to_string(index + 1)) response.answer = question.options[index];
  }
  return response;
}

}  // namespace

std::optional<std::string> Inbox::notice(const Event& event) {
  if (const auto* approval = event.as<ApprovalRequested>()) waiting_.push_back({approval->approval_id, event});
  if (const auto* question = event.as<QuestionAsked>()) waiting_.push_back({question->question_id, event});
  if (const auto* resolved = event.as<ApprovalResolved>()) return settled(resolved->approval_id, resolved->by);
  if (const auto* answered = event.as<QuestionAnswered>()) return settled(answered->question_id, answered->by);
  return std::nullopt;
}

std::optional<std::string> Inbox::settled(const std::string& id, SettledBy by) {
  const bool is_oldest = !waiting_.empty() && waiting_.front().id == id;
  const bool was_asking = is_oldest && std::exchange(stage_, Stage::unasked) == Stage::asking;
  std::erase_if(waiting_, [&](const Waiting& each) { return each.id == id; });
  if (!was_asking) return std::nullopt;
  return paint(Colour::dim, by == SettledBy::turn_end ? "(withdrawn)" : "(answered elsewhere)") + '\n';
}

std::optional<std::string> Inbox::ask_next() {
  if (stage_ != Stage::unasked || waiting_.empty()) return std::nullopt;
  stage_ = Stage::asking;
  const auto& event = waiting_.front().event;
  if (const auto* approval = event.as<ApprovalRequested>()) return lines_for(*approval);
  return lines_for(std::get<QuestionAsked>(event.body));
}

std::string Inbox::choices() const {
  const auto& event = waiting_.front().event;
  if (const auto* question = event.as<QuestionAsked>())
    return question->options.empty() ? "Answer" : "A number, or your own answer";
  const bool can_remember = std::get<ApprovalRequested>(event.body).can_remember;
  return fmt::format("Allow? y: yes, {}n [why]: no",
                     can_remember ? "a: always in this session, w: always in this workspace, " : "");
}

bool Inbox::answer(Connection& connection, std::string_view line) {
  const auto& event = waiting_.front().event;
  if (const auto* question = event.as<QuestionAsked>()) {
    connection.send(response_to(*question, text::trim(line)));
  } else if (const auto response = response_to(std::get<ApprovalRequested>(event.body), text::trim(line))) {
    connection.send(*response);
  } else {
    return false;
  }
  stage_ = Stage::answered;
  return true;
}

void Inbox::refuse(Connection& connection) {
  answer(connection, waiting_.front().event.as<QuestionAsked>() != nullptr ? "" : "no");
}

}  // namespace subagentd::cli
