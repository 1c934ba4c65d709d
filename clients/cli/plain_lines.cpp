#include <map>

#include "cli/display.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "protocol/overloaded.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t line_columns = 300;

class PlainLines final : public Display {
 public:
  void show(const Event& event) override {
    auto& label = labels_.try_emplace(event.session_id, "agent").first->second;
    const auto say = [&](std::string_view what) {
      print_error(fit(fmt::format("[{}] {}", label, what), line_columns) + '\n');
    };
    std::visit(Overloaded{[&](const SessionStarted& started) {
                            label =
                                started.parent_id ? fmt::format("{} {}", started.agent, ++children_) : started.agent;
                            if (started.parent_id) say("started: " + started.title.value_or(""));
                          },
                          [&](const ToolStarted& call) {
                            if (call.kind != ToolKind::delegate) say(call.title);
                          },
                          [&](const ToolFinished& call) {
                            if (call.status != ToolStatus::completed)
                              say(fmt::format("{}: {}", name_of(call.status), call.title));
                          },
                          [&](const TurnFinished& finished) { say(ending_text(finished.result)); }, [](const auto&) {}},
               event.body);
  }

 private:
  std::map<std::string, std::string> labels_;
  int children_ = 0;
};

}  // namespace

std::unique_ptr<Display> make_plain_lines() { return std::make_unique<PlainLines>(); }

}  // namespace subagentd::cli
