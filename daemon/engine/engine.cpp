#include "engine/engine.hpp"

#include "engine/asking.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr int days_output_is_kept = 7;
constexpr std::size_t longest_title = 100;
constexpr std::size_t max_queued_prompts = 100;

Task<Result<Workspace>> open_workspace(std::string path) {
  const auto job = [&] { return Workspace::open(path); };
  co_return co_await loop::offload(job);
}

Task<Gate::Permit> take_turnstile(const SessionHandle& handle) {
  return handle.tree->turnstile().enter(std::stop_token());
}

Result<std::string> steer(const SessionHandle& handle, const TurnResult& running, Prompt prompt) {
  if (handle.session->queued.size() >= max_queued_prompts) {
    return failure(ErrorCode::overloaded, "{} prompts are waiting for the session's next step already.",
                   max_queued_prompts);
  }
  handle.tree->emit(handle.session->id, MessageQueued{std::move(prompt)});
  return running.turn_id;
}

/// The model that was chosen for this session; else, for a subagent, the one that it last had; else the default.
std::string_view model_name_of(const Session& session) {
  if (session.info.model) return *session.info.model;
  return session.parent != nullptr ? std::string_view(session.last_model) : "";
}

}  // namespace

Engine::Engine(Store& store, const std::string& data_folder)
    : store_(store), services_{http_, models_, directory_, files::join(data_folder, "output")}, forest_(store) {}

void Engine::start() { background_.start(tidy_up()); }

Task<> Engine::tidy_up() {
  co_await forest_.recover_abandoned();
  const auto remove_old_output = [&] {
    files::remove_older_than(services_.output_folder, days_output_is_kept);
    return true;
  };
  co_await loop::offload(remove_old_output);
}

Task<> Engine::shut_down() {
  closed_ = Error{ErrorCode::shutting_down, "The daemon was stopped. A new prompt goes on from here."};
  for (const auto& tree : forest_.open_trees()) tree->interrupt(*closed_);
  co_await background_.join();
  co_await forest_.drain();
}

Task<Result<SessionHandle>> Engine::create(CreateSession options, Environment env) {
  const auto workspace = co_await open_workspace(options.workspace);
  if (!workspace) co_return failure(workspace.error());
  const auto scope = co_await Scope::load(env, workspace->root());
  if (!scope) co_return failure(scope.error());
  const auto agent = (*scope)->catalog->find(options.agent.value_or("main"));
  if (!agent) co_return failure(agent.error());
  if (closed_) co_return failure(*closed_);

  const auto planted = forest_.plant();
  if (!planted) co_return failure(planted.error());
  const auto& tree = *planted;
  tree->emit(tree->id(), SessionStarted{.agent = (*agent)->name,
                                        .workspace = workspace->root(),
                                        .model = options.model,
                                        .mode = options.mode.value_or((*scope)->settings.mode),
                                        .on_ask = options.on_ask.value_or(OnAsk::wait)});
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
  Prompt prompt{std::move(request.prompt), std::move(request.attachments)};
  const auto in_order = co_await take_turnstile(handle);
  while (session.turn && session.stop.stop_requested()) co_await session.turn_ended.wait();
  if (session.turn) co_return steer(handle, session.turn->result, std::move(prompt));

  const auto loaded = co_await Scope::load(env, handle.tree->workspace().root());
  if (!loaded) co_return failure(loaded.error());
  const auto& scope = *loaded;
  scope->on_ask = request.on_ask.value_or(handle.tree->root().info.on_ask.value_or(OnAsk::wait));
  const auto agent = scope->catalog->find(session.agent());
  if (!agent) co_return failure(agent.error());
  const auto announcement = co_await directory_.settle_default(scope->settings.models, env);
  const ModelWish wish{model_name_of(session), (*agent)->models, (*agent)->scope != AgentScope::project};
  const auto model = co_await directory_.choose(wish, scope->settings.models, env);
  if (!model) co_return failure(model.error());
  if (closed_) co_return failure(*closed_);

  Turn turn{services_, handle.tree, session, scope, **agent, model->models};
  const bool is_first = session.results.empty();
  const bool is_new_default = wish.chosen.empty() && model->models[0].name() != session.last_model;
  if (!session.info.title) turn.emit(SessionUpdated{.title = text::summary(prompt.text, longest_title)});
  auto turn_id = begin_turn(turn, std::move(prompt), Caller::user);
  if (announcement && is_new_default) turn.emit(Notice{Severity::info, *announcement});
  for (const auto& warning : scope->settings.warnings) {
    if (is_first) turn.emit(Notice{Severity::warning, warning});
  }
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
  co_return co_await handle.tree->log()->stored();
}

Task<Result<void>> Engine::update(SessionHandle handle, UpdateSession changes, Environment env) {
  const auto in_order = co_await take_turnstile(handle);
  if (changes.agent || changes.model) {
    const auto scope = co_await Scope::load(env, handle.tree->workspace().root());
    if (!scope) co_return failure(scope.error());
    const auto& settings = (*scope)->settings.models;
    if (changes.model && !settings.providers.empty()) {
      const ModelWish wish{*changes.model};
      const auto model = co_await directory_.choose(wish, settings, env);
      if (!model) co_return failure(model.error());
    }
    if (changes.agent) {
      const auto agent = (*scope)->catalog->find(*changes.agent);
      if (!agent) co_return failure(agent.error());
      changes.agent = (*agent)->name;
    }
  }
  handle.tree->emit(handle.session->id, SessionUpdated{changes.agent, changes.model, changes.mode});
  co_return co_await handle.tree->log()->stored();
}

Task<Result<void>> Engine::respond(RespondToApproval response) {
  return respond_to(response.approval_id, [response](Tree& tree) { return subagentd::respond(tree, response); });
}

Task<Result<void>> Engine::respond(RespondToQuestion response) {
  return respond_to(response.question_id, [response](Tree& tree) { return subagentd::respond(tree, response); });
}

Task<Result<void>> Engine::respond_to(std::string id, std::function<bool(Tree&)> settle) {
  const auto trees = forest_.open_trees();
  for (const auto& tree : trees) {
    if (settle(*tree)) co_return co_await tree->log()->stored();
  }
  co_return failure(ErrorCode::not_found,
                    "Nothing is waiting as \"{}\": it has been answered already, or its turn has ended.",
                    text::summary(id, 80));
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
  co_return co_await store_.find(std::move(session_id));
}

Task<Result<ListSessions::Reply>> Engine::list(ListSessions query) {
  co_await forest_.recover_abandoned();
  if (query.workspace) {
    // The sessions of a folder that has since been removed are still listed.
    const auto workspace = co_await open_workspace(*query.workspace);
    if (workspace) query.workspace = workspace->root();
  }
  co_return co_await store_.list(std::move(query));
}

Task<Result<ListAgents::Reply>> Engine::list_agents(std::string workspace, Environment env) {
  const auto job = [&] {
    return Workspace::open(workspace).map([&](const Workspace& found) {
      return Catalog::load(env, found.root(), [](auto, auto) { return false; })->describe();
    });
  };
  co_return co_await loop::offload(job);
}

Task<Result<ListModels::Reply>> Engine::list_models(std::string workspace, Environment env) {
  const auto scope = co_await Scope::load(env, std::move(workspace));
  if (!scope) co_return failure(scope.error());
  co_await directory_.settle_default((*scope)->settings.models, env);
  co_return co_await directory_.list((*scope)->settings.models, env);
}

std::size_t Engine::running_turns() const {
  std::size_t count = 0;
  for (const auto& tree : forest_.open_trees()) count += tree->running_turns();
  return count;
}

}  // namespace subagentd
