#include "engine/opening.hpp"

#include <algorithm>

#include "engine/intake.hpp"
#include "protocol/figures.hpp"

namespace subagentd {
namespace {

using namespace protocol;

ModelWish wish_of(const Session& session, const Agent& agent, const Scope& scope) {
  ModelWish wish{.preferred = agent.models, .preferred_is_trusted = scope.standing_of(agent).models_count};
  if (const auto* file = scope.prompt_file; file != nullptr && !file->models.empty()) {
    wish.preferred = file->models;
    wish.preferred_is_trusted = !scope.prompts_with_untrusted_models.contains(file);
  }
  // A subagent goes on with the model that it had from its caller.
  if (session.parent != nullptr) wish.chosen = session.last_model;
  if (session.info.model) wish.chosen = *session.info.model;
  return wish;
}

std::shared_ptr<Allowance> allowance_of(const Session& session, const Agent& agent, const Limits& limits) {
  auto whole_turn = std::make_shared<Allowance>(Budget{.tokens = limits.max_tokens}, "limits.max_tokens", nullptr);
  return std::make_shared<Allowance>(tighter(agent.budget, session.info.budget), "the budget of " + agent.name,
                                     std::move(whole_turn));
}

/// Each of these is said once in a session, and again if it changes.
std::vector<Notice> standing_notices(const Scope& scope) {
  std::vector<Notice> notices;
  for (const auto* warnings : {&scope.settings.warnings, &scope.rule_files.warnings}) {
    for (const auto& warning : *warnings) notices.push_back({Severity::warning, warning});
  }
  if (const auto& waiting = scope.trust.waiting(); !waiting.empty()) {
    const auto others = waiting.size() > 1 ? fmt::format(" (and {} more)", waiting.size() - 1) : "";
    notices.push_back(
        {Severity::warning,
         fmt::format("{} asks for something that does not count until you trust it{}. `subagentd trust` shows what.",
                     waiting[0].file, others),
         waiting});
  }
  const auto& diagnostics = scope.catalog->diagnostics();
  if (const auto error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
      error != diagnostics.end()) {
    notices.push_back({Severity::warning, fmt::format("{}:{}: {} `subagentd agents check` lists all such faults.",
                                                      scope.workspace.show(error->path), error->line, error->message)});
  }
  return notices;
}

/// Gives a notice when the store is nearly full, and fails when it is full.
Task<Result<std::optional<Notice>>> check_room(Store& store, const HistorySettings& settings) {
  constexpr std::int64_t warned_percent = 80;
  constexpr std::string_view cure =
      "`subagentd sessions prune --all --days 30` deletes what has not been used for so long. Or, in your settings, "
      "raise history.max_mib or set history.keep_days.";
  const auto bytes = co_await store.stored_bytes();
  if (!bytes) co_return failure(bytes.error());
  const auto limit = settings.max_mib << 20;
  if (*bytes >= limit) {
    co_return failure(ErrorCode::limit_reached,
                      "Stored sessions take {}, and their limit is {}, so no turn can begin. {}", size_text(*bytes),
                      size_text(limit), cure);
  }
  if (*bytes < limit / 100 * warned_percent) co_return std::nullopt;
  co_return Notice{Severity::warning,
                   fmt::format("Stored sessions take over {}% of their limit of {}, at which no turn can begin. {}",
                               warned_percent, size_text(limit), cure)};
}

}  // namespace

Task<Result<Opening>> prepare_turn(Services& services, SessionHandle handle, const PromptSession& request,
                                   Environment env) {
  auto& session = *handle.session;
  Prompt prompt{request.prompt, request.attachments};
  std::optional<JsonSchema> output_schema;
  if (request.output_schema) {
    auto schema = JsonSchema::parse(request.output_schema->text);
    if (!schema) co_return failure(schema.error());
    output_schema = std::move(*schema);
  }

  const auto loaded = co_await Scope::load(services.store, env, handle.tree->workspace().root());
  if (!loaded) co_return failure(loaded.error());
  auto& scope = **loaded;
  scope.on_ask = request.on_ask.value_or(handle.tree->root().info.on_ask.value_or(OnAsk::wait));
  scope.prompted = &session;
  scope.editor_servers = handle.tree->editor_servers();
  const auto agent = choose_agent_for(prompt, session, scope);
  if (!agent) co_return failure(agent.error());

  const auto announcement = co_await services.directory.settle_default(scope.settings.models, env);
  const auto wish = wish_of(session, **agent, scope);
  auto choice = co_await services.directory.choose(wish, scope.settings.models, env);
  if (!choice) co_return failure(choice.error());

  auto notices = standing_notices(scope);
  if (!session.turn) {
    const auto room = co_await check_room(services.store, scope.settings.history);
    if (!room) co_return failure(room.error());
    if (*room) notices.push_back(**room);
  }
  if (announcement && wish.chosen.empty()) notices.push_back({Severity::info, *announcement});
  for (auto& text : choice->notices) notices.push_back({Severity::warning, std::move(text)});
  std::erase_if(notices,
                [&](const Notice& notice) { return session.notices_given.contains(stable_hash(notice.text)); });

  Turn turn{services,
            handle.tree,
            session,
            *loaded,
            **agent,
            std::move(choice->models),
            allowance_of(session, **agent, scope.settings.limits),
            std::move(output_schema)};
  auto warnings = co_await take_in(prompt, turn);
  if (!warnings) co_return failure(warnings.error());
  for (auto& text : *warnings) notices.push_back({Severity::warning, std::move(text)});
  co_return Opening{std::move(turn), std::move(prompt), std::move(notices)};
}

}  // namespace subagentd
