#include "engine/engine.hpp"

#include "engine/asking.hpp"
#include "engine/changes.hpp"
#include "engine/comparison.hpp"
#include "engine/opening.hpp"
#include "engine/undo.hpp"
#include "protocol/text.hpp"
#include "store/consents.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t longest_title = 100;
constexpr std::size_t max_queued_prompts = 100;

Task<Gate::Permit> take_turnstile(const SessionHandle& handle) {
  return handle.tree->turnstile().enter(std::stop_token());
}

Failure nothing_waits_as(std::string_view id) {
  return failure(ErrorCode::not_found,
                 "Nothing is waiting as \"{}\": it has been answered already, or its turn has ended.",
                 text::summary(id, 80));
}

/// A hand-off may lead to an agent that the user could not otherwise choose.
bool is_offered(std::string_view agent, const Session& session) {
  const auto leads_there = [&](const Handoff& handoff) { return text::same_ignoring_case(handoff.agent, agent); };
  return std::ranges::any_of(session.results, [&](const TurnResult& result) {
    return result.handoffs && std::ranges::any_of(*result.handoffs, leads_there);
  });
}

Result<std::string> steer(const SessionHandle& handle, Opening opening) {
  if (opening.turn.output_schema || opening.turn.scope->prompt_file != nullptr) {
    return failure(ErrorCode::conflict, "The session is busy, and a running turn cannot take a schema or a /prompt.");
  }
  if (std::cmp_greater_equal(std::ranges::count(handle.session->queued, Role::user, &MessageQueued::role),
                             max_queued_prompts)) {
    return failure(ErrorCode::overloaded, "{} prompts are waiting for the session's next step already.",
                   max_queued_prompts);
  }
  handle.tree->emit(handle.session->id, MessageQueued{std::move(opening.prompt)});
  if (!opening.turn.errands.empty())
    opening.turn.warn("The session is busy, so its agent gets this, and not the one that you addressed.");
  return handle.session->turn->result.turn_id;
}

}  // namespace

void Engine::start() { background_.start(forest_.recover_abandoned()); }

Task<> Engine::shut_down() {
  closed_ = Error{ErrorCode::shutting_down, "The daemon was stopped. A new prompt goes on from here."};
  for (const auto& tree : forest_.open_trees()) tree->interrupt(*closed_);
  co_await background_.join();
  const auto trees = forest_.open_trees();
  for (const auto& tree : trees) co_await tree->stop_jobs_of(tree->root());
  co_await services_.mcp.shut_down();
  co_await forest_.drain();
  co_await loop::yield();  // Lets go of the trees that stayed for their jobs.
}

Task<Result<SessionHandle>> Engine::create(CreateSession options, Environment env) {
  if (auto checked = check_budget(options.budget); !checked) co_return failure(checked.error());
  const auto scope = co_await Scope::load(services_.store, env, options.workspace);
  if (!scope) co_return failure(scope.error());
  const auto agent = (*scope)->find_users_choice(options.agent.value_or("main"));
  if (!agent) co_return failure(agent.error());
  if (closed_) co_return failure(*closed_);

  const auto planted = forest_.plant();
  if (!planted) co_return failure(planted.error());
  const auto& tree = *planted;
  tree->emit(tree->id(), SessionStarted{.agent = (*agent)->name,
                                        .workspace = (*scope)->workspace.root(),
                                        .model = options.model,
                                        .mode = options.mode.value_or((*scope)->settings.mode),
                                        .on_ask = options.on_ask.value_or(OnAsk::wait),
                                        .budget = options.budget});
  const auto stored = co_await tree->log()->stored();
  if (!stored) co_return failure(stored.error());
  co_return SessionHandle{tree, &tree->root()};
}

Task<Result<std::string>> Engine::prompt(SessionHandle handle, PromptSession request, Environment env) {
  if (text::trim(request.prompt).empty() && (!request.attachments || request.attachments->empty()))
    co_return failure(ErrorCode::invalid_params, "The prompt is empty.");
  auto turn_id = co_await begin_or_steer(handle, std::move(request), std::move(env));
  if (!turn_id) co_return turn_id;
  const auto stored = co_await handle.tree->log()->stored();
  if (!stored) co_return failure(stored.error());
  co_return turn_id;
}

Task<Result<std::string>> Engine::begin_or_steer(SessionHandle handle, PromptSession request, Environment env) {
  auto& session = *handle.session;
  const auto in_order = co_await take_turnstile(handle);
  if (const auto& error = handle.tree->log()->failure()) co_return failure(*error);
  auto opening = co_await prepare_turn(services_, handle, request, std::move(env));
  if (!opening) co_return failure(opening.error());
  while (session.turn && session.stop.stop_requested()) co_await session.turn_ended.wait();
  if (closed_) co_return failure(*closed_);
  if (session.turn) co_return steer(handle, std::move(*opening));

  auto& turn = opening->turn;
  if (!session.info.title) turn.emit(SessionUpdated{.title = text::summary(request.prompt, longest_title)});
  auto turn_id = begin_turn(turn, std::move(opening->prompt), {});
  for (auto& notice : opening->notices) turn.emit(std::move(notice));
  background_.start(run_turn(std::move(turn)));
  co_return turn_id;
}

Task<Result<TurnResult>> Engine::wait(SessionHandle handle, std::optional<std::string> turn_id, std::stop_token stop) {
  auto& session = *handle.session;
  auto in_order = co_await take_turnstile(handle);
  in_order.reset();
  if (!turn_id && session.turn) turn_id = session.turn->result.turn_id;
  if (!turn_id && !session.results.empty()) turn_id = session.results.back().turn_id;
  if (!turn_id) co_return failure(ErrorCode::not_found, "The session {} has had no prompt yet.", session.id);

  while (session.turn && session.turn->result.turn_id == *turn_id) {
    if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "The wait was cancelled. The turn goes on.");
    co_await session.turn_ended.wait(stop);
  }
  const auto stored = co_await handle.tree->log()->stored();
  if (!stored) co_return failure(stored.error());
  const auto result = std::ranges::find(session.results, *turn_id, &TurnResult::turn_id);
  if (result != session.results.end()) co_return *result;
  co_return failure(ErrorCode::not_found, "The session {} has no turn \"{}\".", session.id,
                    text::summary(*turn_id, 80));
}

Task<Result<void>> Engine::cancel(SessionHandle handle) {
  const auto in_order = co_await take_turnstile(handle);
  const auto sessions = handle.session->subtree();
  for (auto* session : sessions) session->stop.request_stop();
  for (auto* session : sessions) {
    while (session->turn) co_await session->turn_ended.wait();
  }
  co_await handle.tree->stop_jobs_of(*handle.session);
  co_return co_await handle.tree->log()->stored();
}

Task<Result<void>> Engine::update(SessionHandle handle, UpdateSession changes, Environment env) {
  const auto in_order = co_await take_turnstile(handle);
  if (changes.agent || changes.model) {
    const auto scope = co_await Scope::load(services_.store, env, handle.tree->workspace().root());
    if (!scope) co_return failure(scope.error());
    const auto& settings = (*scope)->settings.models;
    if (changes.model && !settings.providers.empty()) {
      const ModelWish wish{*changes.model};
      const auto model = co_await services_.directory.choose(wish, settings, env);
      if (!model) co_return failure(model.error());
    }
    if (changes.agent) {
      const auto agent = is_offered(*changes.agent, *handle.session) ? (*scope)->find_agent(*changes.agent)
                                                                     : (*scope)->find_users_choice(*changes.agent);
      if (!agent) co_return failure(agent.error());
      changes.agent = (*agent)->name;
    }
  }
  handle.tree->emit(handle.session->id, SessionUpdated{changes.agent, changes.model, changes.mode});
  co_return co_await handle.tree->log()->stored();
}

Task<Result<DiffSession::Reply>> Engine::diff(SessionHandle handle, DiffSession request, Environment env) {
  return diff_changes(services_, std::move(handle), std::move(request), std::move(env));
}

Task<Result<UndoSession::Reply>> Engine::undo(SessionHandle handle, UndoSession request, Environment env) {
  return undo_changes(services_, std::move(handle), std::move(request), std::move(env));
}

Task<Result<Comparison>> Engine::compare(SessionHandle handle, std::string path, Environment env) {
  return compare_file(services_, std::move(handle), std::move(path), std::move(env));
}

Result<Comparison> Engine::preview(std::string_view approval_id) const {
  for (const auto& tree : forest_.open_trees()) {
    const auto approval = find_ask(tree->inbox().approvals(), approval_id);
    if (!approval) continue;
    if (!approval->request.diff) return failure(ErrorCode::invalid_params, "That approval has no diff.");
    return comparison_of(approval->request.path.value_or(""), approval->before, approval->after);
  }
  return nothing_waits_as(approval_id);
}

Task<Result<void>> Engine::respond(RespondToApproval response) {
  const auto trees = forest_.open_trees();
  for (const auto& tree : trees) {
    const auto approval = find_ask(tree->inbox().approvals(), response.approval_id);
    if (!approval) continue;
    if (response.decision == Answer::deny || !approval->request.can_remember) response.remember.reset();
    subagentd::respond(*tree, *approval, response);
    auto stored = co_await tree->log()->stored();
    if (stored && response.remember == Remember::workspace) {
      stored = co_await Consents(services_.store, tree->workspace().root()).add_approval(memory_key(approval->request));
    }
    co_return stored;
  }
  co_return nothing_waits_as(response.approval_id);
}

Task<Result<void>> Engine::respond(RespondToQuestion response) {
  const auto trees = forest_.open_trees();
  for (const auto& tree : trees) {
    const auto question = find_ask(tree->inbox().questions(), response.question_id);
    if (!question) continue;
    tree->emit(question->session_id, QuestionAnswered{question->id, SettledBy::client, response.answer});
    co_return co_await tree->log()->stored();
  }
  co_return nothing_waits_as(response.question_id);
}

ListPending::Reply Engine::pending(const Tree* tree) const {
  ListPending::Reply reply;
  for (const auto& each : forest_.open_trees()) {
    if (tree != nullptr && each.get() != tree) continue;
    for (const auto& approval : each->inbox().approvals()) reply.approvals.push_back(approval->request);
    for (const auto& question : each->inbox().questions()) reply.questions.push_back(question->request);
  }
  return reply;
}

Task<Result<GetSession::Reply>> Engine::get(std::string session_id) {
  co_await forest_.recover_abandoned();
  co_return co_await services_.store.find(std::move(session_id));
}

std::size_t Engine::running_jobs() const {
  std::size_t count = 0;
  for (const auto& tree : forest_.open_trees()) count += tree->jobs().running();
  return count;
}

std::size_t Engine::running_turns() const {
  std::size_t count = 0;
  for (const auto& tree : forest_.open_trees()) count += tree->running_turns();
  return count;
}

}  // namespace subagentd
