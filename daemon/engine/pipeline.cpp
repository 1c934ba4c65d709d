#include "engine/pipeline.hpp"

#include "base/log.hpp"
#include "engine/access.hpp"
#include "engine/asking.hpp"
#include "engine/call_host.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;
using permission::Decision;
using permission::Effect;

constexpr std::size_t longest_quote = 200;

Failure cancelled() { return failure(ErrorCode::cancelled, "Cancelled before it ran."); }

Failure denied(std::string_view why) {
  return failure(ErrorCode::denied, "Denied: {}. Do not try another way to do the same thing.", why);
}

Result<void> outcome_of(const ApprovalResolved& answer) {
  if (answer.decision == Answer::allow) return {};
  if (answer.by == SettledBy::turn_end) return cancelled();
  if (answer.by == SettledBy::on_ask) return denied("this needs the user's approval, and no one is there to give it");
  return denied(answer.message ? fmt::format("the user refused, saying \"{}\"", *answer.message) : "the user refused");
}

class Pipeline {
 public:
  Pipeline(const Turn& turn, const ToolCall& written)
      : turn_(turn),
        written_(written),
        tool_(tools::find(written.tool)),
        host_(turn, written.id),
        context_{host_,      turn.tree->workspace(), turn.scope->command_env, turn.scope->settings, turn.services.http,
                 turn.stop()},
        started_{.tool_call_id = written.id,
                 .tool = written.tool,
                 .kind = tool_ != nullptr ? tool_->kind : ToolKind::other,
                 .title = text::summary(written.tool, longest_quote),
                 .input = {"{}"}} {}

  Task<Result<tools::Outcome>> run() {
    const auto described = co_await describe();
    turn_.emit(started_);
    if (!described) co_return failure(described.error());
    if (turn_.is_stopped()) co_return cancelled();
    const auto permitted = co_await permit();
    if (!permitted) co_return failure(permitted.error());

    // After a crash, the log must show that this may have happened.
    if (effect_of(*tool_) == Effect::write || effect_of(*tool_) == Effect::command) {
      const auto stored = co_await turn_.tree->log()->stored();
      if (!stored) co_return failure(stored.error());
    }
    if (turn_.is_stopped()) co_return cancelled();
    context_.spill_file = files::join(output_folder(), written_.id + ".txt");
    context_.may_read = {[](std::string_view) { return true; }};
    co_return co_await call_->run(context_);
  }

  const std::string& title() const { return started_.title; }

 private:
  Task<Result<void>> describe() {
    if (auto parsed = parse(); !parsed) co_return parsed;
    if (const auto path = call_->target_path()) {
      const auto locate = [&] { return context_.workspace.locate(*path, locations::home(turn_.scope->env)); };
      auto place = co_await loop::offload(locate);
      if (!place) co_return failure(place.error());
      context_.place = std::move(*place);
      started_.path = context_.place.absolute;
    }
    started_.title = call_->title(context_.place);
    co_return Result<void>();
  }

  Result<void> parse() {
    const auto arguments = JsonDocument::parse(text::trim(written_.arguments).empty() ? "{}" : written_.arguments);
    if (arguments && arguments->root().is(Json::Kind::object)) started_.input.text = arguments->root().dump();
    if (tool_ == nullptr) {
      std::vector<std::string_view> offered;
      for (const auto* spec : offered_tools(turn_)) offered.push_back(spec->name);
      return failure(ErrorCode::not_found, "There is no tool \"{}\". {}", started_.title,
                     text::suggest(written_.tool, offered));
    }
    if (!arguments) {
      return failure(ErrorCode::invalid_params, "{} The arguments must be one JSON object; yours ended: {}",
                     arguments.error().message, text::tail(written_.arguments, longest_quote));
    }
    auto call = tool_->parse(arguments->root());
    if (!call)
      return failure(ErrorCode::invalid_params, "Bad arguments for {}: {}", written_.tool, call.error().message);
    call_ = std::move(*call);
    return {};
  }

  Task<Result<void>> permit() {
    ApprovalRequested request{.tool_call_id = written_.id,
                              .tool = written_.tool,
                              .title = started_.title,
                              .command = call_->command_line(),
                              .path = started_.path};
    const auto verdict = judge(turn_, action(), turn_.tree->inbox().remembers(request));
    if (verdict.decision == Decision::allow) co_return Result<void>();
    if (verdict.decision == Decision::deny) co_return denied(verdict.reason);

    auto diff = co_await call_->preview(context_);
    // A change that cannot be made is not worth asking about, unless to say so would tell of a file that is closed.
    if (!diff && may_read_place()) co_return failure(diff.error());
    request.diff = diff.value_or(std::nullopt);
    request.reason = verdict.reason;
    request.can_remember = verdict.can_remember;
    const auto answer = co_await request_approval(turn_, std::move(request));

    if (auto allowed = outcome_of(answer); !allowed) co_return allowed;
    if (!diff) co_return failure(diff.error());
    // The mode may have been narrowed while it waited.
    if (const auto now = judge(turn_, action()); now.decision == Decision::deny) co_return denied(now.reason);
    co_return Result<void>();
  }

  permission::Action action() const {
    const auto& place = context_.place;
    const auto effect = effect_of(*tool_);
    const bool outside = started_.path && !place.inside;
    const bool reads_own_output =
        outside && effect == Effect::read && files::is_within(place.absolute, output_folder());
    return {tool_->spec.name, effect, place.shown, place.spelling, outside && !reads_own_output};
  }

  bool may_read_place() const {
    auto reading = action();
    reading.tool = "read";
    reading.effect = Effect::read;
    return judge(turn_, reading).decision == Decision::allow;
  }

  std::string output_folder() const { return files::join(turn_.services.output_folder, turn_.tree->id()); }

  const Turn& turn_;
  const ToolCall& written_;
  const tools::Tool* tool_;
  std::unique_ptr<tools::Call> call_;
  CallHost host_;
  tools::Context context_;
  ToolStarted started_;
};

tools::Outcome outcome_of(const Error& error) {
  const auto status = error.code == ErrorCode::denied      ? ToolStatus::denied
                      : error.code == ErrorCode::cancelled ? ToolStatus::cancelled
                                                           : ToolStatus::failed;
  return {.status = status, .output = status == ToolStatus::failed ? "Error: " + error.message : error.message};
}

}  // namespace

Task<> run_call(const Turn& turn, const ToolCall& call) {
  Pipeline pipeline(turn, call);
  Result<tools::Outcome> outcome;
  try {
    outcome = co_await pipeline.run();
  } catch (const std::exception& bug) {
    log::error("The call {} threw: {}", call.id, bug.what());
    outcome = failure(ErrorCode::internal, "Internal error, and the outcome is unknown: {}", bug.what());
  }
  auto finished = outcome ? std::move(*outcome) : outcome_of(outcome.error());
  finished.tool_call_id = call.id;
  finished.title = pipeline.title();
  turn.emit(std::move(finished));
}

}  // namespace subagentd
