#include "cli/asker.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/terminal.hpp"
#include "protocol/messages/inbox_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

std::string path_text(const std::vector<std::string>& agent_path) {
  return fit(text::join(std::vector<std::string_view>(agent_path.begin(), agent_path.end()), " › "), SIZE_MAX);
}

/// Indented, so that no line of it can pass for ours.
std::string quoted(std::string_view text, bool is_diff) {
  std::string lines;
  while (!text.empty()) {
    auto line = text::take_until(text, '\n');
    if (is_diff && line.ends_with('\r')) line.remove_suffix(1);
    const auto shown = harmless(line);
    const bool changed = is_diff && (line.starts_with('+') || line.starts_with('-'));
    lines +=
        fmt::format("  │ {}\n", changed ? paint(line.starts_with('+') ? Colour::green : Colour::red, shown) : shown);
  }
  return lines;
}

std::string bounds_of(const ApprovalRequested& approval) {
  if (!approval.beyond) return "";
  return paint(Colour::red,
               *approval.beyond == Beyond::network ? "  It gets the network." : "  It runs with no sandbox.") +
         '\n';
}

std::string choices_of(const ApprovalRequested& approval) {
  return paint(Colour::bold,
               fmt::format("Allow? y: yes, {}n [why]: no > ",
                           approval.can_remember ? "a: always in this session, w: always in this workspace, " : ""));
}

std::string prompt_for(const ApprovalRequested& approval) {
  return fmt::format("{} asks: {} {}\n{}{}{}", paint(Colour::yellow, path_text(approval.agent_path)),
                     paint(Colour::bold, one_line(approval.title)),
                     paint(Colour::dim, '(' + one_line(approval.reason) + ')'),
                     quoted(approval.command.value_or(""), false), quoted(approval.diff.value_or(""), true),
                     bounds_of(approval) + choices_of(approval));
}

std::string prompt_for(const QuestionAsked& question) {
  auto prompt = fmt::format("{} asks:\n{}", paint(Colour::yellow, path_text(question.agent_path)),
                            quoted(question.question, false));
  for (std::size_t index = 0; index < question.options.size(); ++index) {
    prompt += fmt::format("  {}. {}\n", index + 1, one_line(question.options[index]));
  }
  return prompt + paint(Colour::bold, question.options.empty() ? "Answer > " : "A number, or your own answer > ");
}

}  // namespace

std::unique_ptr<Asker> Asker::open(Connection& connection, Display& display) {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  const int keyboard = isatty(STDIN_FILENO) != 0 ? dup(STDIN_FILENO) : ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return keyboard < 0 ? nullptr : std::make_unique<Asker>(keyboard, connection, display);
}

Asker::~Asker() { close(keyboard_); }

void Asker::notice(const Event& event) {
  if (const auto* approval = event.as<ApprovalRequested>()) waiting_.push_back({approval->approval_id, event});
  if (const auto* question = event.as<QuestionAsked>()) waiting_.push_back({question->question_id, event});
  if (const auto* resolved = event.as<ApprovalResolved>()) settled(resolved->approval_id, resolved->by);
  if (const auto* answered = event.as<QuestionAnswered>()) settled(answered->question_id, answered->by);
}

void Asker::settled(const std::string& id, SettledBy by) {
  if (id == answered_) answered_.clear();
  if (shown_ && waiting_.front().id == id) {
    print_error(paint(Colour::dim, by == SettledBy::turn_end ? "(withdrawn)" : "(answered elsewhere)") + '\n');
    shown_ = false;
  }
  std::erase_if(waiting_, [&](const Waiting& each) { return each.id == id; });
}

void Asker::show_next() {
  if (shown_ || waiting_.empty() || !answered_.empty()) return;
  shown_ = true;
  display_.clear();
  tcflush(keyboard_, TCIFLUSH);  // What was typed before this was shown cannot be an answer to it.
  const auto& event = waiting_.front().event;
  if (const auto* approval = event.as<ApprovalRequested>()) print_error(prompt_for(*approval));
  if (const auto* question = event.as<QuestionAsked>()) print_error(prompt_for(*question));
}

void Asker::read_answer() {
  std::vector<char> buffer(4096);
  const auto typed = read_some(keyboard_, buffer);
  if (!typed.ends_with('\n')) print_error("\n");
  const auto& event = waiting_.front().event;
  if (const auto* question = event.as<QuestionAsked>()) answer(*question, text::trim(typed));
  if (const auto* approval = event.as<ApprovalRequested>()) {
    if (!answer(*approval, typed.empty() ? "n" : text::trim(typed))) return print_error(choices_of(*approval));
  }
  answered_ = waiting_.front().id;
  waiting_.pop_front();
  shown_ = false;
}

bool Asker::answer(const ApprovalRequested& approval, std::string_view line) {
  const auto word = text::lower(text::take_until(line, ' '));
  RespondToApproval response{approval.approval_id, Answer::allow};
  if (word == "n" || word == "no") {
    response.decision = Answer::deny;
    if (!text::trim(line).empty()) response.message = text::trim(line);
  } else if (line.empty() && approval.can_remember && (word == "a" || word == "always" || word == "w")) {
    response.remember = word == "w" ? Remember::workspace : Remember::session;
  } else if (!line.empty() || (word != "y" && word != "yes")) {
    return false;
  }
  connection_.send(response);
  return true;
}

void Asker::answer(const QuestionAsked& question, std::string_view line) {
  RespondToQuestion response{question.question_id};
  if (!line.empty()) response.answer = line;
  for (std::size_t index = 0; index < question.options.size(); ++index) {
    if (line == std::to_string(index + 1)) response.answer = question.options[index];
  }
  connection_.send(response);
}

}  // namespace subagentd::cli
