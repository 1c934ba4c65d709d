#include "server/native.hpp"

#include "history/history.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/messages/methods.hpp"
#include "protocol/openrpc.hpp"
#include "protocol/text.hpp"
#include "server/event_relay.hpp"
#include "server/overview_relay.hpp"
#include "setup/checks.hpp"
#include "setup/download.hpp"
#include "setup/jetbrains.hpp"
#include "setup/survey.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t max_subscriptions = 1000;

Result<RawJson> encoded(const Result<void>& outcome) {
  return outcome.map([] { return RawJson{"{}"}; });
}

template <class Reply>
Result<RawJson> encoded(const Result<Reply>& outcome) {
  return outcome.map([](const Reply& reply) { return encode(reply); });
}

template <class Reply>
Result<RawJson> encoded(const Reply& reply) {
  return encode(reply);
}

Result<void> check_variables(const std::optional<Variables>& env) {
  if (!env) return {};
  for (const auto& [name, value] : *env) {
    if (name.find_first_of(std::string_view("=\0", 2)) == std::string::npos && value.find('\0') == std::string::npos)
      continue;
    return failure(ErrorCode::invalid_params, "\"env\" has a name with = in it, or a NUL byte.");
  }
  return {};
}

}  // namespace

class NativeMethods::Handlers {
 public:
  Handlers(Daemon& daemon, Peer& peer, Client& client)
      : daemon_(daemon), engine_(daemon.engine()), peer_(peer), client_(client), editor_(engine_.services().unsaved) {}

  Task<Result<RawJson>> dispatch(Request& request) {
    static const auto table = table_of(Requests());
    const auto found = table.find(request.method);
    if (found == table.end()) {
      std::vector<std::string_view> known;
      for (const auto& [name, entry] : table) known.push_back(name);
      co_return failure(ErrorCode::method_not_found, "There is no method \"{}\". {}", text::summary(request.method, 80),
                        text::suggest(request.method, known));
    }
    if (shut_down_ && request.method != Exit::method && request.method != CancelRequest::method) {
      co_return failure(ErrorCode::invalid_request, "This connection has been shut down.");
    }
    co_return co_await (this->*found->second)(request);
  }

 private:
  using Entry = Task<Result<RawJson>> (Handlers::*)(Request&);

  template <class... Methods>
  static std::map<std::string_view, Entry> table_of(MethodList<Methods...> /*methods*/) {
    return {{Methods::method, &Handlers::call<Methods>}...};
  }

  /// The one place where parameters are checked and replies are encoded.
  template <class Method>
  Task<Result<RawJson>> call(Request& request) {
    auto params =
        std::derived_from<Method, AnyParams> ? Method() : decode<Method>(request.params, UnknownFields::refuse);
    if (!params) co_return failure(params.error());
    if constexpr (requires { params->env; }) {
      if (auto checked = check_variables(params->env); !checked) co_return failure(checked.error());
    }
    if constexpr (is_instance<decltype(on(std::move(*params), request)), Task>) {
      co_return encoded(co_await on(std::move(*params), request));
    } else {
      co_return encoded(on(std::move(*params), request));
    }
  }

  Task<Result<TurnResult>> on(RunSession params, Request& request) {
    params.on_ask = params.on_ask.value_or(OnAsk::deny);
    const auto handle = co_await create(params);
    if (!handle) co_return failure(handle.error());
    PromptSession prompt{.prompt = std::move(params.prompt),
                         .attachments = std::move(params.attachments),
                         .output_schema = std::move(params.output_schema)};
    const auto turn_id = co_await engine_.prompt(*handle, std::move(prompt), env_of(params.env));
    if (!turn_id) co_return failure(turn_id.error());
    co_return co_await wait_or_cancel(*handle, *turn_id, request);
  }

  Task<Result<SessionRef>> on(CreateSession params, Request& /*request*/) {
    const auto handle = co_await create(std::move(params));
    if (!handle) co_return failure(handle.error());
    co_return SessionRef{handle->tree->id()};
  }

  Task<Result<PromptSession::Reply>> on(PromptSession params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    auto env = env_of(params.env, handle->tree.get());
    const auto turn_id = co_await engine_.prompt(*handle, std::move(params), std::move(env));
    if (!turn_id) co_return failure(turn_id.error());
    co_return PromptSession::Reply{*turn_id};
  }

  Task<Result<TurnResult>> on(WaitSession params, Request& request) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await Engine::wait(*handle, params.turn_id, request.stop.token());
  }

  Task<Result<void>> on(CancelSession params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await Engine::cancel(*handle);
  }

  Task<Result<void>> on(UpdateSession params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await engine_.update(*handle, std::move(params), env_of(std::nullopt, handle->tree.get()));
  }

  Task<Result<Subscribe::Reply>> on(Subscribe params, Request& request) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    const auto log = handle->tree->log();
    const auto after_seq = params.after_seq.value_or(0);
    if (after_seq < 0 || after_seq > log->stored_seq()) {
      co_return failure(ErrorCode::invalid_params, "\"afterSeq\" must be from 0 to {}, the tree's last event.",
                        log->stored_seq());
    }
    unsubscribe(log->root_id());
    if (relays_.size() >= max_subscriptions) {
      co_return failure(ErrorCode::overloaded, "A connection has at most {} subscriptions.", max_subscriptions);
    }
    const auto& relay = relays_[log->root_id()] = std::make_shared<EventRelay>(peer_, log, after_seq);
    request.afterwards.emplace(EventRelay::start(relay));
    co_return Subscribe::Reply{log->stored_seq()};
  }

  Task<Result<void>> on(Unsubscribe params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    unsubscribe(handle->tree->id());
    last_used_.reset();
    co_return Result<void>();
  }

  Task<Result<ListPending::Reply>> on(ListPending params, Request& /*request*/) {
    if (!params.session_id) co_return engine_.pending(nullptr);
    const auto handle = co_await open(*params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return engine_.pending(handle->tree.get());
  }

  Task<Result<GetSession::Reply>> on(GetSession params, Request& /*request*/) {
    return engine_.get(std::move(params.session_id));
  }

  template <HistoryMethod Method>
  auto on(Method params, Request& request) {
    if constexpr (requires { params.workspace; }) {
      if (params.workspace) params.workspace = absolute(*params.workspace);
    }
    return daemon_.history().handle(std::move(params), request.stop.token());
  }

  Task<Result<void>> on(RespondToApproval params, Request& /*request*/) { return engine_.respond(std::move(params)); }
  Task<Result<void>> on(RespondToQuestion params, Request& /*request*/) { return engine_.respond(std::move(params)); }

  Task<Result<ListAgents::Reply>> on(const ListAgents& params, Request& /*request*/) {
    return engine_.workspaces().list_agents(absolute(params.workspace), client_.env);
  }

  Task<Result<ListModels::Reply>> on(const ListModels& params, Request& /*request*/) {
    return engine_.workspaces().list_models(absolute(params.workspace), client_.env);
  }

  Task<Result<ListPrompts::Reply>> on(const ListPrompts& params, Request& /*request*/) {
    return engine_.workspaces().list_prompts(absolute(params.workspace), client_.env);
  }

  template <std::derived_from<WorkspaceRef> Method>
  auto on(Method params, Request& /*request*/) -> decltype(std::declval<Workspaces>().handle(params, Environment())) {
    params.workspace = absolute(params.workspace);
    return engine_.workspaces().handle(std::move(params), client_.env);
  }

  Task<Result<DiffSession::Reply>> on(DiffSession params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await engine_.diff(*handle, std::move(params), client_.env);
  }

  Task<Result<UndoSession::Reply>> on(UndoSession params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await engine_.undo(*handle, std::move(params), client_.env);
  }

  Task<Result<Comparison>> on(CompareFile params, Request& /*request*/) {
    const auto handle = co_await open(params.session_id);
    if (!handle) co_return failure(handle.error());
    co_return co_await engine_.compare(*handle, std::move(params.path), client_.env);
  }

  Result<Comparison> on(const PreviewApproval& params, Request& /*request*/) {
    return engine_.preview(params.approval_id);
  }

  Task<Result<void>> on(ReportUnsaved params, Request& /*request*/) { return editor_.replace(std::move(params.paths)); }

  Task<Result<SurveySetup::Reply>> on(const SurveySetup& params, Request& /*request*/) {
    return setup::survey(engine_.services(), absolute(params.workspace.value_or(locations::home(client_.env))),
                         client_.env);
  }

  Task<RunChecks::Reply> on(RunChecks params, Request& request) {
    params.workspace = absolute(params.workspace);
    return setup::run_checks(engine_.services(), std::move(params), client_.env, request.stop.token());
  }

  Task<Result<DownloadModel::Reply>> on(DownloadModel params, Request& request) {
    const auto report = [this](const DownloadProgress& progress) {
      peer_.notify(DownloadProgress::method, encode(progress).text);
    };
    return setup::download_model(std::move(params), client_.env, report, request.stop.token());
  }

  Task<Result<RegisterWithJetBrains::Reply>> on(RegisterWithJetBrains params, Request& /*request*/) {
    return setup::register_with_jetbrains(std::move(params.program), client_.env);
  }

  static Initialize::Reply on(Initialize /*params*/, Request& /*request*/) {
    return {.server_info = {"subagentd", std::string(version)}};
  }

  RawJson on(Shutdown /*params*/, Request& /*request*/) {
    shut_down_ = true;
    return {"null"};
  }

  Empty on(Exit /*params*/, Request& /*request*/) {
    peer_.stop_reading();
    peer_.abandon_requests();
    return {};
  }

  Empty on(const CancelRequest& params, Request& /*request*/) {
    peer_.cancel_request(params.id.text);
    return {};
  }

  Empty on(ConfigureConnection params, Request& request) {
    if (params.env) client_.env = Environment(std::move(*params.env));
    client_.cwd = params.cwd.value_or(client_.cwd);
    client_.dialect = params.protocol.value_or(Dialect::native);
    request.afterwards.emplace(restart_framing());
    return {};
  }

  GetStatus::Reply on(GetStatus /*params*/, Request& /*request*/) { return daemon_.status(); }

  Empty on(WatchDaemon /*params*/, Request& /*request*/) {
    watch_.emplace(engine_.forest(), peer_);
    return {};
  }

  Empty on(UnwatchDaemon /*params*/, Request& /*request*/) {
    watch_.reset();
    return {};
  }

  StopDaemon::Reply on(StopDaemon params, Request& /*request*/) {
    const auto status = daemon_.status();
    const bool stopping = !params.only_if_idle.value_or(false) ||
                          (status.running_turns == 0 && status.running_jobs == 0 && status.clients == 1);
    if (stopping) daemon_.request_stop();
    return {stopping};
  }

  static RawJson on(Discover /*params*/, Request& /*request*/) { return openrpc_document(); }

  Task<> restart_framing() {
    peer_.channel().set_framing(client_.dialect == Dialect::acp ? rpc::Framing::lines : rpc::Framing::undecided);
    co_return;
  }

  Task<Result<SessionHandle>> create(CreateSession options) {
    options.workspace = absolute(options.workspace);
    const auto env = env_of(options.env);
    const bool has_own_env = options.env.has_value();
    auto handle = co_await engine_.create(std::move(options), env);
    if (handle && has_own_env) daemon_.remember_env(handle->tree->id(), env);
    if (handle) last_used_ = handle->tree;
    co_return handle;
  }

  Task<Result<SessionHandle>> open(std::string session_id) {
    auto handle = co_await engine_.open(std::move(session_id));
    if (handle) last_used_ = handle->tree;
    co_return handle;
  }

  void unsubscribe(const std::string& root_id) {
    if (const auto relay = relays_.extract(root_id)) relay.mapped()->end();
  }

  std::string absolute(const std::string& workspace) const {
    return workspace.starts_with('/') || workspace.empty() || client_.cwd.empty() ? workspace
                                                                                  : files::join(client_.cwd, workspace);
  }

  Environment env_of(std::optional<Variables> given, const Tree* tree = nullptr) const {
    if (!given) {
      const auto* remembered = tree != nullptr ? daemon_.remembered_env(tree->id()) : nullptr;
      return remembered != nullptr ? *remembered : client_.env;
    }
    // An environment that leaves these out must not lose the user's rules.
    for (const std::string_view name : {"HOME", "XDG_CONFIG_HOME"}) {
      if (!client_.env[name].empty()) given->emplace(name, client_.env[name]);
    }
    return Environment(std::move(*given));
  }

  Daemon& daemon_;
  Engine& engine_;
  Peer& peer_;
  Client& client_;
  UnsavedFiles::Editor editor_;
  std::map<std::string, std::shared_ptr<EventRelay>> relays_;
  std::optional<OverviewRelay> watch_;
  /// Kept in memory, so that a script's next call does not load it again.
  std::shared_ptr<Tree> last_used_;
  bool shut_down_ = false;
};

NativeMethods::NativeMethods(Daemon& daemon, Peer& peer, Client& client)
    : handlers_(std::make_unique<Handlers>(daemon, peer, client)) {}

NativeMethods::~NativeMethods() = default;

Task<Result<RawJson>> NativeMethods::handle(Request& request) { return handlers_->dispatch(request); }

}  // namespace subagentd
