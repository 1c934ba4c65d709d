#include "engine/pipeline.hpp"

#include "base/log.hpp"
#include "engine/asking.hpp"
#include "engine/authority.hpp"
#include "engine/call_host.hpp"
#include "engine/instructions.hpp"
#include "engine/recording.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;
using permission::Decision;

constexpr std::size_t longest_quote = 200;

Failure cancelled() { return failure(ErrorCode::cancelled, "Cancelled before it ran."); }

class Pipeline {
 public:
  Pipeline(const Turn& turn, const ToolCall& written)
      : turn_(turn),
        written_(written),
        workspace_(turn.tree->workspace_of(&turn.session)),
        started_{.tool_call_id = written.id,
                 .tool = written.tool,
                 .title = text::summary(written.tool, longest_quote),
                 .input = {"{}"}},
        host_(turn, started_),
        context_{.host = host_,
                 .workspace = workspace_,
                 .env = turn.scope->command_env,
                 .settings = turn.scope->settings,
                 .http = turn.services.http,
                 .jobs = turn.tree->jobs(),
                 .session_id = turn.session.id,
                 .stop = turn.stop()} {}

  Task<Result<tools::Outcome>> run() {
    const auto described = co_await describe();
    turn_.emit(started_);
    if (!described) co_return failure(described.error());
    if (turn_.is_stopped()) co_return cancelled();
    const auto permitted = co_await permit();
    if (!permitted) co_return failure(permitted.error());
    const auto prepared = co_await prepare();
    if (!prepared) co_return failure(prepared.error());
    if (turn_.is_stopped()) co_return cancelled();

    auto outcome = co_await plan_.call->run(context_);
    if (plan_.tool->kind == ToolKind::edit) co_await settle_change(turn_, workspace_, written_.id, outcome);
    if (plan_.is_command) turn_.tree->stay_while_jobs_run();
    if (outcome && plan_.tool->kind == ToolKind::read && turn_.services.unsaved.contains(context_.place.absolute))
      outcome->output += UnsavedFiles::caveat;
    if (outcome && outcome->saw) co_await add_nested_rules(turn_, context_.place, *outcome);
    co_return outcome;
  }

  const std::string& title() const { return started_.title; }

 private:
  Task<Result<void>> describe() {
    const auto arguments = JsonDocument::parse(text::trim(written_.arguments).empty() ? "{}" : written_.arguments);
    if (arguments && arguments->root().is(Json::Kind::object)) started_.input.text = arguments->root().dump();
    const auto* tool = turn_.toolbox->find(written_.tool);
    if (tool == nullptr) co_return no_such_tool();
    started_.kind = tool->kind;
    if (!arguments) {
      co_return failure(ErrorCode::invalid_params, "{} The arguments must be one JSON object; yours ended: {}",
                        arguments.error().message, text::tail(written_.arguments, longest_quote));
    }
    auto plan = co_await CallPlan::make(*tool, arguments->root(), workspace_, *turn_.scope);
    if (!plan) co_return failure(plan.error());
    plan_ = std::move(*plan);
    // To go on with a subagent is to call its agent.
    const auto& sessions = turn_.tree->sessions();
    if (const auto child = sessions.find(plan_.subject.value_or("")); child != sessions.end())
      plan_.subject = child->second.info.agent;
    if (plan_.place) {
      context_.place = *plan_.place;
      started_.path = plan_.place->absolute;
    }
    started_.title = plan_.call->title(context_.place);
    if (!tool->opens_only_target && (plan_.place || plan_.is_command))
      context_.may_read = Authority::of(turn_).read_filter(plan_);
    co_return Result<void>();
  }

  Failure no_such_tool() const {
    std::vector<std::string_view> offered;
    for (const auto* spec : turn_.toolbox->offered(Authority::of(turn_))) offered.push_back(spec->name);
    return failure(ErrorCode::not_found, "There is no tool \"{}\". {}", started_.title,
                   text::suggest(written_.tool, offered));
  }

  Task<Result<void>> permit() {
    auto verdict = Authority::of(turn_).judge(plan_);
    if (verdict.decision == Decision::allow) co_return Result<void>();
    if (verdict.decision == Decision::ask && plan_.tool->mcp && turn_.scope->on_ask == OnAsk::wait)
      verdict.reason += "; \"always\" covers any arguments";
    auto request = plan_.approval_request();
    request.tool_call_id = written_.id;
    Result<std::optional<tools::Preview>> diff;
    if (must_ask(turn_, verdict, request)) diff = co_await preview();
    // A change that cannot be made is not worth asking about, unless to say so would tell of a file that is closed.
    if (!diff &&
        Authority::of(turn_).judge_file("", permission::Effect::read, context_.place).decision == Decision::allow) {
      co_return failure(diff.error());
    }
    auto shown = diff ? std::move(*diff) : std::nullopt;
    auto obtained = co_await obtain(turn_, verdict, std::move(request), std::move(shown));
    if (!obtained) co_return obtained;
    if (!diff) co_return failure(diff.error());
    // The mode may have been narrowed while it waited.
    if (const auto now = Authority::of(turn_).judge(plan_); now.decision == Decision::deny)
      co_return denied(now.reason);
    co_return Result<void>();
  }

  Task<Result<std::optional<tools::Preview>>> preview() {
    const auto free = turn_.services.unsaved.check_change(context_.place);
    if (plan_.tool->kind == ToolKind::edit && !free) co_return failure(free.error());
    co_return co_await plan_.call->preview(context_);
  }

  Task<Result<void>> prepare() {
    const auto kind = plan_.tool->kind;
    if (plan_.is_command) context_.sandbox = Authority::of(turn_).confinement(plan_);
    context_.runs_git = plan_.runs("git");
    if (context_.sandbox) context_.sandbox->unsaved = turn_.services.unsaved.within(workspace_.root());
    if (kind != ToolKind::read)
      context_.spill_file = files::join(turn_.services.data.output_of(turn_.tree->id()), written_.id + ".txt");
    if (plan_.no_sandbox && turn_.scope->settings.sandbox.enabled &&
        !std::exchange(turn_.scope->told_of_no_sandbox, true)) {
      turn_.warn("Commands run with no sandbox. " + *plan_.no_sandbox);
    }
    if (!plan_.may_change_files()) co_return Result<void>();
    if (kind != ToolKind::edit) co_await snapshot_once(turn_);
    // After a crash, the log must show that this may have happened.
    co_return co_await turn_.tree->log()->stored();
  }

  const Turn& turn_;
  const ToolCall& written_;
  Workspace workspace_;
  ToolStarted started_;
  CallHost host_;
  tools::Context context_;
  CallPlan plan_;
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
  finish_call(turn, call.id, pipeline.title(), std::move(outcome));
}

void finish_call(const Turn& turn, const std::string& call_id, std::string title, Result<tools::Outcome> outcome) {
  auto finished = outcome ? std::move(*outcome) : outcome_of(outcome.error());
  finished.tool_call_id = call_id;
  finished.title = std::move(title);
  turn.emit(std::move(finished));
}

}  // namespace subagentd
