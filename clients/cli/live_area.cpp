#include "cli/live_area.hpp"

#include "cli/terminal.hpp"

namespace subagentd::cli {
namespace {

std::string move_cursor(std::size_t cells, char direction) {
  return cells == 0 ? "" : fmt::format("\x1b[{}{}", cells, direction);
}

}  // namespace

void LiveArea::draw(const Frame& frame, std::string_view lasting) {
  std::string text;
  for (const auto& line : frame.lines) text += line + '\n';
  const auto cursor = frame.cursor.value_or(Frame::Place{frame.lines.size(), 0});
  if (frame.cursor) {
    text.pop_back();
    text += move_cursor(frame.lines.size() - 1 - cursor.row, 'A') + '\r' + move_cursor(cursor.column, 'C');
  }
  if (text == drawn_ && lasting.empty()) return;

  // If the terminal has been made narrower, it has broken our lines anew.
  const auto columns = screen_size().columns;
  auto rows_above = cursor_column_ / columns;
  for (const auto width : widths_above_cursor_) rows_above += 1 + (std::max<std::size_t>(width, 1) - 1) / columns;
  const auto erasure = drawn_.empty() ? "" : move_cursor(rows_above, 'A') + "\r\x1b[J";
  print_error(fmt::format("{}{}{}", erasure, lasting, text));  // One write, so that it does not flicker.

  forget();
  drawn_ = std::move(text);
  cursor_column_ = cursor.column;
  for (const auto& line : std::span(frame.lines).first(cursor.row)) widths_above_cursor_.push_back(width_of(line));
}

void LiveArea::forget() { *this = {}; }

}  // namespace subagentd::cli
