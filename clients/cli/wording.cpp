#include "cli/wording.hpp"

#include "cli/terminal.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::string_view quote_bar = "  │ ";

std::optional<Colour> colour_in_diff(std::string_view line) {
  if (line.starts_with('+')) return Colour::green;
  if (line.starts_with('-')) return Colour::red;
  if (line.starts_with("@@")) return Colour::cyan;
  return std::nullopt;
}

}  // namespace

std::string usage_text(const Usage& usage) {
  return fmt::format("{} tokens{}", usage.tokens(), usage.cost_usd ? fmt::format(", ${:.4f}", *usage.cost_usd) : "");
}

std::string ending_text(const TurnResult& result) {
  const auto* word = result.status == TurnStatus::completed ? "in" : "after";
  return fmt::format("{} {} {}{}", name_of(result.status), word, duration_text(result.duration_ms),
                     result.total_usage.tokens() > 0 ? ", " + usage_text(result.total_usage) : "");
}

std::string path_text(const std::vector<std::string>& agent_path) {
  return fit(text::join(std::vector<std::string_view>(agent_path.begin(), agent_path.end()), " › "), SIZE_MAX);
}

std::string labelled(std::string_view label, const std::vector<std::string>& items) {
  std::string lines;
  for (const auto& item : items) lines += paint(Colour::dim, fmt::format("{}: {}", label, one_line(item))) + '\n';
  return lines;
}

std::vector<std::string> unmerged_work(const TurnResult& result) {
  std::vector<std::string> sentences;
  if (result.unmerged) {
    sentences.push_back(
        one_line(fmt::format("Work of {} was not merged, and is kept in {}", result.agent, result.unmerged->worktree)));
  }
  for (const auto& child : result.children) std::ranges::move(unmerged_work(child), std::back_inserter(sentences));
  return sentences;
}

std::string undo_text(const UndoSession::Reply& reply, bool was_redo) {
  std::string lines;
  for (const auto& path : reply.reverted)
    lines += fmt::format("{} {}\n", was_redo ? "restored" : "reverted", one_line(path));
  for (const auto& path : reply.conflicts)
    lines += fmt::format("conflict {} (changed since, and left as it is)\n", one_line(path));
  return lines;
}

std::string quoted(std::string_view text, Quote kind) {
  const auto columns = std::max<std::size_t>(screen_size().columns, 10) - width_of(quote_bar);
  const auto bar = paint(Colour::dim, quote_bar);
  std::string rows;
  while (!text.empty()) {
    auto line = text::take_until(text, '\n');
    if (kind != Quote::exact && line.ends_with('\r')) line.remove_suffix(1);
    const auto shown = measurable(line);
    const auto colour = kind == Quote::diff ? colour_in_diff(line) : std::nullopt;
    // A row that only goes on with a line has a bar of its own, or it could pass for another command or change.
    const auto* margin = &bar;
    static const auto going_on = paint(Colour::dim, "  ┆ ");
    for (const auto row : wrap(shown, columns, kind == Quote::prose ? Break::between_words : Break::anywhere)) {
      rows += fmt::format("{}{}\n", *margin, colour ? paint(*colour, row) : row);
      if (kind != Quote::prose) margin = &going_on;
    }
  }
  return rows;
}

}  // namespace subagentd::cli
