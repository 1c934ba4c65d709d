#include "cli/chat/prose.hpp"

#include <utility>

#include "cli/terminal.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

constexpr std::size_t margin_columns = 2;
constexpr std::size_t deepest_indent = 12;

std::size_t text_columns() { return std::max<std::size_t>(screen_size().columns, 10) - margin_columns - 1; }

/// Colour takes the place of the marks round `code` and **bold**. A mark with no partner stays as it is.
std::string emphasised(std::string_view row) {
  std::string shown;
  while (has_colour()) {
    const auto start = std::min(row.find('`'), row.find("**"));
    if (start == std::string_view::npos) break;
    const std::string_view mark = row[start] == '`' ? "`" : "**";
    const auto inside = start + mark.size();
    const auto end = row.find(mark, inside);
    if (end == std::string_view::npos || end == inside || row[inside] == ' ' || row[end - 1] == ' ') {
      shown += row.substr(0, inside);
      row.remove_prefix(inside);
      continue;
    }
    shown += row.substr(0, start);
    shown += paint(mark == "`" ? Colour::cyan : Colour::bold, row.substr(inside, end - inside));
    row.remove_prefix(end + mark.size());
  }
  return shown.append(row);
}

/// Where the text of a list's item begins.
std::size_t indent_of(std::string_view line) {
  const auto indent = std::min(line.find_first_not_of(' '), line.size());
  auto rest = line.substr(indent);
  const auto mark = text::take_until(rest, ' ');
  const bool is_number = mark.size() > 1 && mark.find_first_not_of("0123456789") == mark.size() - 1;
  const bool is_item = mark == "-" || mark == "*" || (is_number && mark.ends_with('.'));
  return std::min({indent + (is_item ? mark.size() + 1 : 0), deepest_indent, text_columns() / 2});
}

}  // namespace

std::string Prose::add(std::string_view piece) {
  source_ += piece;
  if (piece.ends_with('\r')) piece.remove_suffix(1);  // Its \n comes with the next.
  const auto safe = measurable(piece);
  std::string rows;
  for (std::string_view rest = safe; !rest.empty();) {
    const bool ends_line = rest.find('\n') != std::string_view::npos;
    line_ += text::take_until(rest, '\n');
    rows += take_rows(ends_line);
  }
  return rows;
}

std::string Prose::finish() { return line_.empty() ? "" : take_rows(true); }

std::string Prose::last_row() const {
  if (text::trim(line_).empty()) return "";
  const auto line_shape = shape();
  return row_of(fit(line_, text_columns() - (line_is_begun_ ? line_shape.hanging_indent : 0)), line_shape);
}

Prose::Shape Prose::shape() const {
  if (line_is_begun_) return shape_;
  const auto after_hashes = line_.find_first_not_of('#');
  const bool is_fence = text::trim(line_).starts_with("```");
  return {.is_code = in_fence_ || is_fence,
          .is_fence = is_fence,
          .is_heading = after_hashes > 0 && after_hashes < line_.size() && line_[after_hashes] == ' ',
          .hanging_indent = indent_of(line_)};
}

std::string Prose::row_of(std::string_view text, const Shape& shape) const {
  const auto margin = has_rows_ ? std::string(margin_columns + (line_is_begun_ ? shape.hanging_indent : 0), ' ') : "● ";
  if (shape.is_code) return margin + paint(shape.is_fence ? Colour::dim : Colour::cyan, text);
  return margin + (shape.is_heading ? paint(Colour::bold, text) : emphasised(text));
}

std::string Prose::take_rows(bool line_is_whole) {
  std::string rows;
  shape_ = shape();
  std::string_view rest = line_;
  if (!in_fence_ && text::trim(rest).empty()) {
    owes_empty_row_ = owes_empty_row_ || (line_is_whole && has_rows_ && !line_is_begun_);
  } else {
    if (std::exchange(owes_empty_row_, false)) rows += '\n';
    do {
      const auto columns = text_columns() - (line_is_begun_ ? shape_.hanging_indent : 0);
      const auto row =
          shape_.is_code ? rest : wrap(text::head(rest, 8 * columns), columns, Break::between_words).front();
      if (row.size() == rest.size() && !line_is_whole) break;
      rows += row_of(row, shape_) + '\n';
      rest.remove_prefix(row.size());
      has_rows_ = line_is_begun_ = true;
    } while (!rest.empty());
  }
  line_.erase(0, line_is_whole ? line_.size() : line_.size() - rest.size());
  if (line_is_whole) {
    in_fence_ = in_fence_ != shape_.is_fence;
    line_is_begun_ = false;
  }
  return rows;
}

}  // namespace subagentd::cli::chat
