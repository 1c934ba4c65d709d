#include "cli/chat/transcript.hpp"

#include <algorithm>

#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "protocol/overloaded.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

using namespace protocol;
using Node = AgentTree::Node;

constexpr std::size_t output_lines = 4;
constexpr std::size_t diff_lines = 24;
constexpr std::size_t written_subagents = 30;

std::size_t text_columns() { return std::max<std::size_t>(screen_size().columns, 10) - 3; }

std::string paragraph(std::string_view mark, Colour colour, std::string_view text) {
  std::string rows;
  const auto safe = measurable(text);
  for (std::string_view rest = safe; !rest.empty();) {
    for (const auto row : wrap(text::take_until(rest, '\n'), text_columns(), Break::between_words))
      rows += paint(colour, fmt::format("{} {}", rows.empty() ? mark : " ", row)) + '\n';
  }
  return rows;
}

std::string call_line(const std::string& title, std::optional<ToolStatus> status) {
  const auto why = status == ToolStatus::completed ? "" : fmt::format(" ({})", status ? name_of(*status) : "running");
  const auto room = text_columns() - std::min(text_columns(), why.size() + 2);
  return fmt::format("  {} {}{}\n", status ? mark_of(status) : "…", fit(title, room), paint(Colour::dim, why));
}

/// The start of a diff, or the end of anything else.
std::string excerpt(std::string_view text, Quote kind) {
  std::vector<std::string_view> lines;
  for (text = text::trim(text); !text.empty();) lines.push_back(text::head(text::take_until(text, '\n'), 300));
  const auto count = std::min(lines.size(), kind == Quote::diff ? diff_lines : output_lines);
  const auto more =
      count == lines.size() ? "" : paint(Colour::dim, fmt::format("  │ … {} more lines", lines.size() - count)) + '\n';
  return kind == Quote::diff ? quoted(text::join(std::span(lines).first(count), "\n"), kind) + more
                             : more + quoted(text::join(std::span(lines).last(count), "\n"), kind);
}

std::string todo_lines(const TodoUpdated& list) {
  constexpr auto boxes = names("[ ]", "[>]", "[x]");
  std::string lines;
  for (const auto& item : list.items) {
    const auto line = fmt::format("  {} {}", boxes.at(static_cast<std::size_t>(item.status)), item.text);
    lines +=
        paint(item.status == TodoStatus::in_progress ? Colour::bold : Colour::dim, fit(line, text_columns())) + '\n';
  }
  return lines;
}

std::string facts_of(const TurnResult& result) {
  auto lines =
      paragraph(" ", result.status == TurnStatus::completed ? Colour::dim : Colour::yellow, ending_text(result));
  if (result.error) lines += paragraph("!", Colour::red, result.error->message);
  for (const auto& warning : unmerged_work(result)) lines += paragraph("!", Colour::yellow, warning);
  return lines + labelled("  changed", result.changed_files) + labelled("  denied", result.denied);
}

}  // namespace

void Transcript::show(const Event& event, const AgentTree& tree, const Node& own) {
  if (const auto* notice = event.as<Notice>()) {
    return notice->severity == Severity::info ? say(notice->text) : warn(notice->text);
  }
  if (event.session_id == own.id) return show_own(event, own);
  if (event.as<TurnStarted>() == nullptr) return;
  const auto* node = tree.find(event.session_id);
  if (node->info.parent_id == own.id && std::ranges::count(subagents_, node) == 0) subagents_.push_back(node);
}

void Transcript::show_own(const Event& event, const Node& own) {
  const bool goes_on = event.as<MessageDelta>() != nullptr || event.as<MessageCompleted>() != nullptr;
  if ((goes_on && prose_.source().empty()) || event.as<TurnFinished>() != nullptr) write_down_subagents(own);
  std::visit(Overloaded{[&](const MessageDelta& delta) { follow_text(delta); },
                        [&](const MessageQueued& message) {
                          if (message.role == Role::user) queued_.push_back(message.text);
                        },
                        [&](const MessageCompleted& message) { show_message(message); },
                        [&](const ToolStarted& call) { running_calls_[call.tool_call_id] = call.kind; },
                        [&](const ApprovalRequested& approval) { calls_asked_about_.insert(approval.tool_call_id); },
                        [&](const ToolFinished& call) { show_call(call); },
                        [&](const TodoUpdated& list) { add(todo_lines(list)); },
                        [&](const HistoryCompacted&) { say("The model now has a summary of the earlier messages."); },
                        [&](const TurnFinished& finished) { show_ending(finished.result); }, [](const auto&) {}},
             event.body);
}

void Transcript::write(Paragraph kind, std::string_view lines) {
  if (std::exchange(last_, kind) != kind || kind == Paragraph::other) lines_ += '\n';
  lines_ += lines;
}

void Transcript::add(std::string_view lines) { write(Paragraph::other, lines); }
void Transcript::say(std::string_view text) { add(paragraph(" ", Colour::dim, text)); }
void Transcript::warn(std::string_view text) { add(paragraph("!", Colour::yellow, text)); }
void Transcript::echo(std::string_view typed) { add(paragraph("›", Colour::bold, typed)); }

void Transcript::ask(std::string_view lines) {
  add(lines);
  held_from_ = lines_.size();
}

void Transcript::answered(std::string_view remark) {
  if (const auto place = std::exchange(held_from_, std::nullopt)) lines_.insert(*place, remark);
}

std::string Transcript::take() {
  auto taken = lines_.substr(0, held_from_.value_or(lines_.size()));
  lines_.erase(0, taken.size());
  if (held_from_) held_from_ = 0;
  return taken;
}

void Transcript::follow_text(const Delta& delta) {
  std::string_view piece = delta.text;
  if (delta.restart && piece.starts_with(prose_.source())) {
    piece.remove_prefix(prose_.source().size());
  } else if (delta.restart) {
    if (text::trim(piece) == text::trim(prose_.source())) return;
    end_text();
    say("The answer above was given up.");
  }
  const auto rows = prose_.add(piece);
  if (!rows.empty() || !prose_.last_row().empty()) write(Paragraph::prose, rows);
}

void Transcript::end_text() {
  if (const auto rows = prose_.finish(); !rows.empty()) write(Paragraph::prose, rows);
  if (last_ == Paragraph::prose) last_ = Paragraph::other;
  prose_ = {};
}

void Transcript::show_message(const MessageCompleted& message) {
  if (message.role == Role::assistant) {
    follow_text({message.text, true});
    end_text();
    if (message.answered_by) append(labelled("  answered by", {*message.answered_by}));
  } else if (message.role == Role::user) {
    if (const auto waited = std::ranges::find(queued_, message.text); waited != queued_.end()) queued_.erase(waited);
    echo(message.text);
    if (!message.attachments) return;
    for (const auto& attachment : *message.attachments) append(labelled("  attached", {attachment.path}));
  }
}

void Transcript::show_call(const ToolFinished& call) {
  const auto started = running_calls_.extract(call.tool_call_id);
  const auto kind = started ? started.mapped() : ToolKind::other;
  const bool was_shown = calls_asked_about_.erase(call.tool_call_id) > 0;
  const bool has_own_row = std::ranges::any_of(
      subagents_, [&](const Node* subagent) { return subagent->info.tool_call_id == call.tool_call_id; });
  if (kind == ToolKind::delegate && (has_own_row || call.status == ToolStatus::completed)) return;

  write(Paragraph::calls, call_line(call.title, call.status));
  if (call.diff && !was_shown) append(excerpt(*call.diff, Quote::diff));
  const bool ran = kind == ToolKind::execute && call.status == ToolStatus::completed;
  if (ran || call.status == ToolStatus::failed) append(excerpt(call.output, Quote::prose));
}

void Transcript::show_ending(const TurnResult& result) {
  end_text();
  queued_.clear();
  add(facts_of(result));
  for (const auto& handoff : result.handoffs.value_or(std::vector<Handoff>()))
    append(labelled("  /next", {fmt::format("{} ({})", handoff.label, handoff.agent)}));
}

std::vector<TreeRow> Transcript::live_rows(const Node& own) const {
  return rows_of(own, [&](const Node& node) { return &node == &own ? subagents_ : node.children; });
}

void Transcript::write_down_subagents(const Node& own) {
  if (subagents_.empty() || std::ranges::any_of(subagents_, &Node::is_running)) return;
  auto rows = live_rows(own);
  rows.erase(rows.begin());
  std::string lines;
  for (const auto& line : lines_of(std::move(rows), written_subagents, {text_columns() + 1, true}))
    lines += fmt::format("  {}\n", line);
  write(Paragraph::calls, lines);
  subagents_.clear();
}

void Transcript::start_over() {
  end_text();
  auto written = std::move(lines_);
  *this = {};
  lines_ = std::move(written);
}

std::string details_of(const Node& node) {
  auto lines = paragraph(" ", Colour::bold, fmt::format("{} {}", node.number, node.name())) +
               labelled("  session", {node.id}) + labelled("  model", {node.last_model});
  if (node.info.reason && node.info.reason != node.info.title)
    lines += labelled("  chosen because", {*node.info.reason});
  for (const auto& turn : node.turns) {
    lines += fmt::format("\n  Prompt\n{}", quoted(turn.prompt, Quote::prose));
    if (!turn.calls.empty()) lines += "\n  Tools\n";
    for (const auto& call : turn.calls) lines += call_line(call.title, call.status);
    lines += turn.result
                 ? fmt::format("\n  Result\n{}{}", quoted(turn.result->text, Quote::prose), facts_of(*turn.result))
                 : fmt::format("\n  Still running\n{}", quoted(node.text, Quote::prose));
  }
  return lines;
}

}  // namespace subagentd::cli::chat
