#include "cli/display.hpp"
#include "cli/terminal.hpp"
#include "cli/tree_rows.hpp"

namespace subagentd::cli {
namespace {

using Clock = std::chrono::steady_clock;

class LiveTree final : public Display {
 public:
  void show(const protocol::Event& event) override { tree_.apply(event); }

  void refresh() override {
    if (Clock::now() - drawn_at_ >= frame_time) draw();
  }

  void clear() override { area_.erase(); }

  void finish() override {
    draw();
    area_.forget();
  }

 private:
  void draw() {
    const auto* root = tree_.numbered(0);
    if (root == nullptr) return;
    const auto screen = screen_size();
    area_.draw({lines_of(rows_of(*root), std::max<std::size_t>(screen.rows, 4) - 2, {screen.columns})});
    drawn_at_ = Clock::now();
  }

  AgentTree tree_;
  LiveArea area_;
  Clock::time_point drawn_at_;
};

}  // namespace

std::unique_ptr<Display> make_live_tree() { return std::make_unique<LiveTree>(); }

}  // namespace subagentd::cli
