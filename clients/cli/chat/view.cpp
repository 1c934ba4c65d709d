// The live area of the chat: what is still changing, then the input, then a line of status.

#include "cli/chat/chat.hpp"
#include "cli/wording.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

constexpr std::size_t completion_rows = 8;
constexpr std::size_t shown_queued_prompts = 3;

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

/// The rows of the text that are round its cursor.
Frame input_frame(LineEditor& editor, ScreenSize room) {
  const auto cursor = measurable(editor.before_cursor()).size();
  const auto text = measurable(editor.text()) + '\n';
  std::vector<std::string_view> rows;
  Frame::Place place;
  for (std::string_view rest = text; !rest.empty();) {
    for (const auto row : wrap(text::take_until(rest, '\n'), room.columns - 3, Break::between_words)) {
      const auto start = static_cast<std::size_t>(row.data() - text.data());
      if (start <= cursor) place = {rows.size(), start};
      rows.push_back(row);
    }
  }
  place.column = 2 + width_of(std::string_view(text).substr(place.column, cursor - place.column));

  const auto first = place.row - std::min(place.row, room.rows - 1);
  Frame frame{{}, Frame::Place{place.row - first, place.column}};
  for (auto index = first; index < std::min(rows.size(), first + room.rows); ++index)
    frame.lines.push_back((index == 0 ? paint(Colour::bold, "› ") : "  ").append(rows[index]));
  return frame;
}

std::string settings_text(const Chat& chat) {
  const auto* own = chat.conversation.own();
  const auto chosen = chat.chosen();
  const auto model = chosen.model.value_or(own != nullptr ? own->last_model : "");
  auto text = chosen.agent.value_or("");
  if (chosen.mode) text += fmt::format(" · {}", name_of(*chosen.mode));
  if (!model.empty()) text += " · " + model;
  if (chat.conversation.usage.tokens() > 0) text += " · " + usage_text(chat.conversation.usage);
  return text;
}

/// What needs the user's attention most, and its colour.
std::pair<std::string, Colour> news_of(const Chat& chat) {
  const auto& conversation = chat.conversation;
  const auto waiting = conversation.inbox.size();
  const auto running = conversation.tree.running_subagents();
  if (!chat.hint.empty()) return {chat.hint, Colour::yellow};
  if (!chat.link.is_connected()) return {"not connected", Colour::red};
  if (conversation.is_stopping) return {"stopping", Colour::yellow};
  if (conversation.inbox.is_asking())
    return {waiting > 1 ? fmt::format("{} more after this", waiting - 1) : "Esc refuses", Colour::dim};
  if (waiting > 0 && !chat.editor->text().empty())
    return {fmt::format("{} waiting for you: send or clear this", waiting), Colour::yellow};
  if (waiting > 0) return {fmt::format("{} waiting for you", waiting), Colour::yellow};
  if (running > 0) return {fmt::format("{} running · Ctrl-T", running), Colour::dim};
  return {conversation.is_running() ? "Ctrl-C stops" : "/help", Colour::dim};
}

std::string status_line(const Chat& chat, std::size_t columns) {
  const auto [news, colour] = news_of(chat);
  const auto right = fit(news, columns - 5);
  const auto room = columns - 3 - width_of(right);
  const auto left = fit(settings_text(chat), room - 2);
  return "  " + paint(Colour::dim, left) + std::string(room - width_of(left), ' ') + paint(colour, right);
}

/// Takes at most `room.rows`, and the first lines are the first to go.
Lines progress_lines(const Chat& chat, ScreenSize room) {
  const auto& conversation = chat.conversation;
  Lines lines;
  if (conversation.inbox.is_asking()) {
    const auto choices = conversation.inbox.choices();
    for (const auto row : wrap(choices, room.columns - 1, Break::between_words))
      lines.push_back(paint(Colour::bold, row));
  } else {
    if (auto row = chat.transcript.last_row(); !row.empty()) lines.push_back(std::move(row));
    lines.emplace_back();
    const auto& queued = chat.transcript.queued_prompts();
    for (const auto& prompt : std::span(queued).last(std::min(queued.size(), shown_queued_prompts)))
      lines.push_back(paint(Colour::dim, fit("› for the next step: " + prompt, room.columns - 1)));
    if (conversation.is_running() && !chat.menu) {
      const auto tree_rows = std::max(room.rows * 2 / 3, lines.size() + 2) - lines.size() - 1;
      append(lines, lines_of(chat.transcript.live_rows(*conversation.own()), tree_rows, {room.columns, true}));
    }
  }
  return {lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), room.rows)), lines.end()};
}

}  // namespace

Frame frame_of(const Chat& chat) {
  const auto screen = screen_size();
  const auto columns = std::max<std::size_t>(screen.columns, 12);
  const auto rows = std::max<std::size_t>(screen.rows, 6) - 3;  // Less the rule, the status and one to spare.

  auto input = chat.menu ? chat.menu->frame({columns, rows}) : input_frame(*chat.editor, {columns, (rows + 1) / 2});
  if (!chat.menu) append(input.lines, chat.completer.lines({columns, std::min(rows / 2, completion_rows)}));

  Frame frame{progress_lines(chat, {columns, rows - input.lines.size()})};
  frame.lines.push_back(paint(Colour::dim, fmt::format("{:─<{}}", "", columns - 1)));
  frame.cursor = {frame.lines.size() + input.cursor->row, input.cursor->column};
  append(frame.lines, input.lines);
  frame.lines.push_back(status_line(chat, columns));
  return frame;
}

}  // namespace subagentd::cli::chat
