#include "tools/define.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_options = 20;

struct Question final : Call {
  std::string question;
  std::optional<std::vector<std::string>> options;

  static void fields(auto& self, auto&& field) {
    field("question", self.question);
    field("options", self.options, "Likely answers.");
  }

  Result<void> check() const {
    if (text::trim(question).empty()) return failure(ErrorCode::invalid_params, "\"question\" is empty.");
    if (options && options->size() > max_options)
      return failure(ErrorCode::too_large, "Give at most {} options.", max_options);
    return {};
  }

  std::string title(const Place& /*place*/) const override {
    return "Ask: " + text::summary(question, longest_title_part);
  }

  Task<Result<Outcome>> run(const Context& context) override {
    auto choices = options.value_or(std::vector<std::string>());
    const auto answer = co_await context.host.ask(question, std::move(choices), context.stop);
    if (answer) co_return completed("The user answered: " + *answer);
    if (context.stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled before it was answered.");
    co_return failure(ErrorCode::not_found,
                      "No answer was given. Take the safest course and say what you assumed, or end your reply with "
                      "the question.");
  }
};

}  // namespace

Tool question_tool() {
  return define<Question>("question", protocol::ToolKind::other,
                          "Asks the user, and waits. Only for a choice that you cannot make or look up yourself.");
}

}  // namespace subagentd::tools
