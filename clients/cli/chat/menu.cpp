#include "cli/chat/menu.hpp"

#include <algorithm>

#include "protocol/text.hpp"

namespace subagentd::cli::chat {
namespace {

constexpr std::size_t page = 10;

class Picker final : public Menu {
 public:
  Picker(std::string title, std::vector<Choice> choices, Action picked)
      : title_(std::move(title)), all_(std::move(choices)), picked_(std::move(picked)) {
    const auto current = std::ranges::find_if(all_, &Choice::is_current);
    if (current != all_.end()) selected_ = static_cast<std::size_t>(current - all_.begin());
  }

  bool take(const Key& key) override {
    if (key == keys::enter && !shown_.empty()) {
      picked_(shown_[selected_].value);
      return false;
    }
    if (key.is_text) narrow(filter_ + fit(key.bytes, 80));
    if (key == keys::backspace && !filter_.empty()) narrow(std::string(text::head(filter_, filter_.size() - 1)));
    selected_ = moved(selected_, shown_.size(), key).value_or(selected_);
    return true;
  }

  Frame frame(ScreenSize room) const override {
    const auto heading = fit(fmt::format("{}: {}", title_, filter_), room.columns - 1);
    auto lines = choice_lines(selected_, shown_, {room.columns, std::min(room.rows - 1, page)});
    if (lines.empty()) lines.push_back(paint(Colour::dim, fit("  Nothing matches.", room.columns - 1)));
    lines.insert(lines.begin(), paint(Colour::bold, heading));
    return {std::move(lines), Frame::Place{0, width_of(heading)}};
  }

 private:
  void narrow(std::string filter) {
    filter_ = std::move(filter);
    const auto wanted = text::lower(filter_);
    const auto has_it = [&](const std::string& words) { return text::lower(words).find(wanted) != std::string::npos; };
    shown_.clear();
    std::ranges::copy_if(all_, std::back_inserter(shown_), has_it, &Choice::label);
    std::ranges::copy_if(all_, std::back_inserter(shown_),
                         [&](const Choice& choice) { return !has_it(choice.label) && has_it(choice.detail); });
    selected_ = 0;
  }

  std::string title_;
  std::vector<Choice> all_;
  Action picked_;
  std::vector<Choice> shown_ = all_;
  std::string filter_;
  std::size_t selected_ = 0;
};

}  // namespace

std::optional<std::size_t> moved(std::size_t selected, std::size_t count, const Key& key) {
  if (count == 0) return std::nullopt;
  if (key == keys::up) return (selected + count - 1) % count;
  if (key == keys::down) return (selected + 1) % count;
  if (key == keys::page_up) return selected - std::min(selected, page);
  if (key == keys::page_down) return std::min(selected + page, count - 1);
  return std::nullopt;
}

Lines list_lines(std::size_t selected, std::size_t count, std::size_t rows,
                 const std::function<std::string(std::size_t)>& line_at) {
  const bool is_cut = count > rows && rows > 1;
  const auto shown = std::min(count, rows - (is_cut ? 1 : 0));
  const auto first = std::min(selected - std::min(selected, shown / 2), count - shown);
  Lines lines;
  for (auto index = first; index < first + shown; ++index)
    lines.push_back((index == selected ? paint(Colour::cyan, "❯ ") : "  ") + line_at(index));
  if (is_cut) lines.push_back(paint(Colour::dim, fmt::format("  {} of {}", selected + 1, count)));
  return lines;
}

Lines choice_lines(std::size_t selected, const std::vector<Choice>& choices, ScreenSize room) {
  const auto columns = room.columns - 3;
  const bool has_details = std::ranges::any_of(choices, [](const Choice& choice) { return !choice.detail.empty(); });
  auto label_columns = has_details ? 0 : columns;
  for (const auto& choice : std::span(choices).first(has_details ? choices.size() : 0))
    label_columns = std::max(label_columns, width_of(fit(choice.label, columns / 2)));

  return list_lines(selected, choices.size(), room.rows, [&](std::size_t index) {
    const auto label = fit(choices[index].label, label_columns);
    const auto detail = fit(choices[index].detail, columns - std::min(columns, label_columns + 2));
    const std::string gap(detail.empty() ? 0 : label_columns + 2 - width_of(label), ' ');
    return (index == selected ? paint(Colour::cyan, label) : label) + gap + paint(Colour::dim, detail);
  });
}

std::unique_ptr<Menu> make_picker(std::string title, std::vector<Choice> choices, Menu::Action picked) {
  return std::make_unique<Picker>(std::move(title), std::move(choices), std::move(picked));
}

}  // namespace subagentd::cli::chat
