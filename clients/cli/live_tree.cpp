#include <chrono>
#include <map>

#include "cli/display.hpp"
#include "cli/terminal.hpp"
#include "protocol/overloaded.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;
using Clock = std::chrono::steady_clock;

constexpr auto spinner = names("⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏");
constexpr std::chrono::milliseconds frame_time{80};
constexpr std::size_t kept_text_bytes = 400;

struct Node {
  std::string name = "agent";
  std::string activity;
  std::string text;  ///< The end of what it is writing.
  std::optional<TurnStatus> status;
  std::vector<const Node*> children;
};

class LiveTree final : public Display {
 public:
  void show(const Event& event) override {
    auto& node = nodes_[event.session_id];
    if (root_ == nullptr) root_ = &node;
    std::visit(
        Overloaded{[&](const SessionStarted& started) {
                     node.name = started.parent_id ? fmt::format("{}: {}", started.agent, started.title.value_or(""))
                                                   : started.agent;
                     if (started.parent_id) nodes_[*started.parent_id].children.push_back(&node);
                   },
                   [&](const TurnStarted&) { node.status.reset(); },
                   [&](const MessageDelta& delta) { follow_text(node, delta); },
                   [&](const RequestWaiting& waiting) {
                     node.activity = waiting.state == RequestState::sending ? "" : name_of(waiting.state);
                   },
                   [&](const ReasoningDelta&) { node.activity = "thinking"; },
                   [&](const MessageCompleted&) { node.text.clear(); },
                   [&](const ToolStarted& call) { node.activity = call.kind == ToolKind::delegate ? "" : call.title; },
                   [&](const TurnFinished& finished) {
                     node.status = finished.result.status;
                     node.activity = ending_text(finished.result);
                   },
                   [](const auto&) {}},
        event.body);
  }

  void refresh() override {
    if (Clock::now() - drawn_at_ >= frame_time) draw();
  }

  void clear() override { print_error(erase()); }

  void finish() override {
    draw();
    drawn_lines_ = 0;
  }

 private:
  struct Row {
    std::string branch;
    const Node* node;
  };

  static void follow_text(Node& node, const Delta& delta) {
    node.text = std::string(text::tail(delta.restart ? delta.text : node.text + delta.text, kept_text_bytes));
    const auto written = text::trim(node.text);
    node.activity = written.substr(written.rfind('\n') + 1);
  }

  std::string erase() {
    const auto lines = std::exchange(drawn_lines_, 0);
    return lines == 0 ? "" : fmt::format("\x1b[{}A\r\x1b[J", lines);
  }

  static void collect(const Node& node, const std::string& branch, const std::string& indent, std::vector<Row>& rows) {
    rows.push_back({branch, &node});
    for (const auto* child : node.children) {
      const bool last = child == node.children.back();
      collect(*child, indent + (last ? "└ " : "├ "), indent + (last ? "  " : "│ "), rows);
    }
  }

  std::string mark_of(const Node& node) const {
    if (!node.status) return paint(Colour::cyan, spinner.at(frame_ % spinner.size()));
    if (*node.status == TurnStatus::completed) return paint(Colour::green, "✓");
    return paint(*node.status == TurnStatus::cancelled ? Colour::yellow : Colour::red, "✗");
  }

  std::string line_of(const Row& row, std::size_t columns) const {
    const auto room = columns - std::min(columns, width_of(row.branch) + 3);
    const auto name = fit(row.node->name, room * 3 / 5);
    const auto activity = fit(row.node->activity, room - std::min(room, width_of(name) + 2));
    return fmt::format("{}{} {}  {}\n", paint(Colour::dim, row.branch), mark_of(*row.node), name,
                       paint(Colour::dim, activity));
  }

  /// Lines that scroll off the top could not be erased again, so a tall tree shows first what needs watching.
  void draw() {
    if (root_ == nullptr) return;
    std::vector<Row> rows;
    collect(*root_, "", "", rows);
    const auto screen = screen_size();
    const auto room = std::max<std::size_t>(screen.rows, 4) - 2;
    const auto total = rows.size();
    auto excess = total - std::min(total, room);
    std::erase_if(rows, [&](const Row& row) {
      const bool hidden = excess > 0 && row.node != root_ && row.node->status == TurnStatus::completed;
      if (hidden) --excess;
      return hidden;
    });
    rows.resize(std::min(rows.size(), room));

    auto frame = erase();
    for (const auto& row : rows) frame += line_of(row, screen.columns);
    if (rows.size() < total) frame += paint(Colour::dim, fmt::format("  and {} more", total - rows.size())) + '\n';
    print_error(frame);
    drawn_lines_ = rows.size() + (rows.size() < total ? 1 : 0);
    drawn_at_ = Clock::now();
    ++frame_;
  }

  std::map<std::string, Node> nodes_;
  const Node* root_ = nullptr;
  std::size_t drawn_lines_ = 0;
  std::size_t frame_ = 0;
  Clock::time_point drawn_at_;
};

}  // namespace

std::unique_ptr<Display> make_live_tree() { return std::make_unique<LiveTree>(); }

}  // namespace subagentd::cli
