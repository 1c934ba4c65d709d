#include "engine/delegation.hpp"

#include "engine/ending.hpp"
#include "engine/roster.hpp"
#include "protocol/text.hpp"
#include "tools/long_output.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t longest_label = 200;

/// All that a child's turn is made from.
struct Assignment {
  const Agent* agent = nullptr;
  Session* existing = nullptr;  ///< If a child is being continued. Otherwise `started` makes one.
  SessionStarted started;
  Prompt prompt;
  std::optional<Budget> budget;
  std::optional<JsonSchema> output_schema;
  bool background = false;
};

std::optional<std::string> label(std::string_view text) {
  return text::trim(text).empty() ? std::nullopt : std::optional(text::summary(text, longest_label));
}

/// Gives the child's report, cut to size.
Task<tools::Outcome> run_to_report(const Turn& parent, Turn turn, std::string call_id) {
  auto& child = turn.session;
  const std::stop_callback stop_with_parent(parent.stop(), [stop = child.stop]() mutable { stop.request_stop(); });
  co_await run_turn(std::move(turn));
  auto report = report_of(child.results.back());
  tools::LongOutput output(files::join(parent.services.data.output_of(parent.tree->id()), call_id + ".txt"));
  co_await output.append(report.output);
  report.output = output.text();
  co_return report;
}

Task<> run_in_background(const Turn& parent, Turn turn, std::string call_id, std::string turn_id) {
  auto report = co_await run_to_report(parent, std::move(turn), std::move(call_id));
  parent.emit(MessageQueued{{.text = std::move(report.output), .from_turn_id = std::move(turn_id)}, Role::daemon});
}

Result<Session*> start_session(const Turn& parent, const std::string& call_id, Assignment& work) {
  const auto max_sessions = parent.scope->settings.limits.max_sessions;
  if (parent.scope->sessions_started >= max_sessions) {
    return failure(ErrorCode::limit_reached,
                   "This turn has used its {} subagents (limits.max_sessions). Do this yourself.", max_sessions);
  }
  ++parent.scope->sessions_started;
  const auto id = new_id("ses");
  work.started.agent = work.agent->name;
  work.started.parent_id = parent.session.id;
  work.started.tool_call_id = call_id;
  work.started.budget = work.budget;
  parent.tree->emit(id, std::move(work.started));
  return &parent.tree->session(id);
}

Task<Result<tools::Outcome>> run_assignment(const Turn& parent, const std::string& call_id, Assignment work) {
  auto& scope = *parent.scope;
  const auto& agent = *work.agent;
  ModelWish wish{.preferred_is_trusted = scope.standing_of(agent).models_count, .inherited = parent.models};
  if (work.existing != nullptr && work.existing->info.model) wish.chosen = *work.existing->info.model;
  if (!(work.existing != nullptr ? work.existing->info : work.started).inherits_tools) wish.preferred = agent.models;
  auto choice = co_await parent.services.directory.choose(wish, scope.settings.models, scope.env);
  if (!choice) co_return failure(choice.error());
  // Only a turn that this parent will hear from can be steered. One that the user began, or that is ending, is waited
  // out.
  while (work.existing != nullptr && work.existing->turn && !parent.is_stopped() &&
         (!work.existing->turn->place_in_parent || work.existing->stop.stop_requested())) {
    co_await work.existing->turn_ended.wait(parent.stop());
  }
  if (parent.is_stopped()) co_return failure(ErrorCode::cancelled, "Cancelled before it started.");

  if (work.existing != nullptr && work.existing->turn) {
    parent.tree->emit(work.existing->id, MessageQueued{std::move(work.prompt), Role::daemon});
    co_return tools::Outcome{.output = "It is still at work, and will get this at its next step."};
  }
  const auto child = work.existing != nullptr ? work.existing : start_session(parent, call_id, work);
  if (!child) co_return failure(child.error());

  const auto budget = tighter(agent.budget, work.budget ? work.budget : (*child)->info.budget);
  Turn turn{parent.services,
            parent.tree,
            **child,
            parent.scope,
            agent,
            std::move(choice->models),
            std::make_shared<Allowance>(budget, "the budget of " + agent.name, parent.allowance),
            std::move(work.output_schema)};
  TurnStarted started{.tool_call_id = call_id};
  if (work.background) started.background = true;
  auto turn_id = begin_turn(turn, std::move(work.prompt), std::move(started));
  for (auto& notice : choice->notices) turn.warn(std::move(notice));

  if (!work.background) co_return co_await run_to_report(parent, std::move(turn), call_id);
  parent.background->start(run_in_background(parent, std::move(turn), call_id, std::move(turn_id)));
  co_return tools::Outcome{.output = fmt::format("{} {} has started. Its result will come as a message. Go on with "
                                                 "other work, or end your reply to wait for it.",
                                                 agent.name, (*child)->id)};
}

Result<Assignment> assignment_of(const Turn& parent, const tools::Delegation& task) {
  Assignment work{.prompt = {task.prompt}, .budget = task.budget};
  if (auto checked = check_budget(task.budget); !checked) return failure(checked.error());
  if (task.output_schema) {
    auto schema = JsonSchema::parse(task.output_schema->text);
    if (!schema) return failure(schema.error());
    work.output_schema = std::move(*schema);
  }

  auto name = task.agent;
  if (task.session_id) {
    const auto& children = parent.session.children;
    const auto child = std::ranges::find(children, *task.session_id, &Session::id);
    if (child == children.end()) {
      return failure(ErrorCode::not_found, "\"{}\" is not the id of a subagent of yours.",
                     text::summary(*task.session_id, 80));
    }
    work.existing = *child;
    name = (*child)->info.agent;
    if (task.isolation && !(*child)->info.isolation) {
      return failure(ErrorCode::invalid_params,
                     "That subagent is not isolated, and cannot become so. Start a new one.");
    }
  }
  const auto agent = agent_for_task(parent, name);
  if (!agent) return failure(agent.error());
  work.agent = *agent;
  work.background = task.background.value_or(false) || work.agent->background;
  work.started = {.invocation = user_has_named(parent, **agent, "@") ? Invocation::manual : Invocation::automatic,
                  .title = label(task.description).value_or(text::summary(task.prompt, longest_label)),
                  .reason = label(task.reason.value_or(task.description)),
                  .inherits_tools = task.agent ? std::nullopt : std::optional(true),
                  .isolation = task.isolation};
  return work;
}

}  // namespace

Task<Result<tools::Outcome>> run_task(const Turn& parent, const std::string& call_id, const tools::Delegation& task) {
  auto work = assignment_of(parent, task);
  if (!work) co_return failure(work.error());
  co_return co_await run_assignment(parent, call_id, std::move(*work));
}

Task<Result<tools::Outcome>> run_errand(const Turn& parent, const std::string& call_id, const Errand& errand) {
  Assignment work{.agent = errand.agent, .started = {.title = label(errand.prompt.text)}, .prompt = errand.prompt};
  return run_assignment(parent, call_id, std::move(work));
}

}  // namespace subagentd
