#include "server/acp/methods.hpp"

#include "history/history.hpp"
#include "protocol/text.hpp"
#include "server/acp/content.hpp"
#include "server/acp/mcp_servers.hpp"
#include "server/acp/open_views.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;
using Reply = Task<Result<RawJson>>;

constexpr std::int64_t protocol_version = 1;

struct NewSession {
  std::string cwd;
  static void fields(auto& self, auto&& field) { field("cwd", self.cwd); }
};

struct SetMode {
  Mode mode = Mode::ask;
  static void fields(auto& self, auto&& field) { field("modeId", self.mode); }
};

enum class OptionId : std::uint8_t { mode, model, agent };
constexpr auto names_of(OptionId) { return names("mode", "model", "agent"); }

struct SetOption {
  OptionId id = OptionId::mode;
  std::string value;
  static void fields(auto& self, auto&& field) {
    field("configId", self.id);
    field("value", self.value);
  }
};

struct ListQuery {
  std::optional<std::string> cwd;
  std::optional<std::string> cursor;
  static void fields(auto& self, auto&& field) {
    field("cwd", self.cwd);
    field("cursor", self.cursor);
  }
};

template <class Params>
Result<Params> params_of(const Request& request) {
  return decode<Params>(request.params, UnknownFields::ignore);
}

Result<RawJson> nothing(const Result<void>& outcome) {
  return outcome.map([] { return RawJson{"{}"}; });
}

Result<RawJson> prompt_response(const TurnResult& result) {
  const auto reason = stop_reason(result);
  if (!reason) return failure(result.error.value_or(Error()));
  return json_object([&](JsonWriter& out) {
    out.member("stopReason", *reason);
    out.object("_meta", [&] {
      out.object("subagentd", [&] {
        out.member("usage", result.usage);
        out.member("totalUsage", result.total_usage);
        out.member("changedFiles", result.changed_files);
        out.member("denied", result.denied);
      });
    });
  });
}

RawJson list_response(const ListSessions::Reply& page) {
  return json_object([&](JsonWriter& out) {
    out.array("sessions", [&] {
      for (const auto& session : page.sessions) {
        out.object([&] {
          out.member("sessionId", session.session_id);
          out.member("cwd", session.workspace);
          if (!session.title.empty()) out.member("title", session.title);
          out.member("updatedAt", iso_time(session.updated_ms));
        });
      }
    });
    out.member("nextCursor", page.next_cursor);
  });
}

}  // namespace

class Methods::Handlers {
 public:
  Handlers(Engine& engine, History& history, Peer& peer, const Client& client)
      : engine_(engine), history_(history), peer_(peer), client_(client), views_(engine, peer) {}

  Reply dispatch(Request& request) {
    static const std::map<std::string_view, Reply (Handlers::*)(Request&)> table = table_of_methods();
    const auto found = table.find(request.method);
    if (found == table.end()) {
      co_return failure(ErrorCode::method_not_found, "There is no method \"{}\".", text::summary(request.method, 80));
    }
    auto reply = co_await (this->*found->second)(request);
    co_return std::move(reply).map_error(acp_error);
  }

  Task<> finish() { return views_.close_all(); }

 private:
  static std::map<std::string_view, Reply (Handlers::*)(Request&)> table_of_methods() {
    return {{"initialize", &Handlers::initialize},         {"session/new", &Handlers::new_session},
            {"session/load", &Handlers::reopen_session},   {"session/resume", &Handlers::reopen_session},
            {"session/list", &Handlers::list_sessions},    {"session/close", &Handlers::close_session},
            {"session/prompt", &Handlers::prompt},         {"session/cancel", &Handlers::cancel},
            {"session/set_mode", &Handlers::set_mode},     {"session/set_config_option", &Handlers::set_option},
            {"session/delete", &Handlers::delete_session}, {"$/cancel_request", &Handlers::cancel_request}};
  }

  /// Any version is answered with ours. A version 2 client names its capabilities otherwise, and so has none.
  Reply initialize(Request& request) {
    if (!request.params["protocolVersion"].integer()) {
      co_return failure(ErrorCode::invalid_params, "\"protocolVersion\" must be a whole number.");
    }
    capabilities_ = Capabilities::from(request.params);
    co_return json_object([](JsonWriter& out) {
      out.member("protocolVersion", protocol_version);
      out.key("agentCapabilities");
      out.raw(
          R"({"loadSession":true,"promptCapabilities":{"image":true,"embeddedContext":true},)"
          R"("mcpCapabilities":{"http":true},"sessionCapabilities":{"list":{},"resume":{},"close":{},"delete":{}}})");
      out.array("authMethods", [] {});
      out.object("agentInfo", [&] {
        out.member("name", "subagentd");
        out.member("version", version);
      });
    });
  }

  Reply new_session(Request& request) {
    const auto params = params_of<NewSession>(request);
    if (!params) co_return failure(params.error());
    CreateSession options{.workspace = params->cwd};
    const auto root = co_await engine_.create(std::move(options), client_.env);
    if (!root) co_return failure(root.error());
    co_return co_await attach(request, *root, View::History::none);
  }

  Reply reopen_session(Request& request) {
    const auto params = params_of<SessionRef>(request);
    if (!params) co_return failure(params.error());
    const auto root = co_await engine_.open(params->session_id);
    if (!root) co_return failure(root.error());
    if (root->session->parent != nullptr) co_return not_a_root(*root);
    const std::string cwd(request.params["cwd"].string());
    const auto resolve = [&] { return Workspace::open(cwd); };
    const auto workspace = co_await loop::offload(resolve);
    if (!workspace) co_return failure(workspace.error());
    if (workspace->root() != root->tree->workspace().root()) {
      co_return failure(ErrorCode::invalid_params, "That session works in {}, not in {}.",
                        root->tree->workspace().root(), cwd);
    }
    const auto history = request.method == "session/load" ? View::History::replay : View::History::skip;
    co_return co_await attach(request, *root, history);
  }

  Reply list_sessions(Request& request) {
    const auto params = params_of<ListQuery>(request);
    if (!params) co_return failure(params.error());
    ListSessions query{.workspace = params->cwd, .cursor = params->cursor};
    const auto page = co_await history_.handle(std::move(query), request.stop.token());
    co_return page.map(list_response);
  }

  Reply close_session(Request& request) {
    const auto view = view_of(request);
    if (!view && view.error().code == ErrorCode::not_found) co_return RawJson{"{}"};  // ACP lets it be repeated.
    if (!view) co_return failure(view.error());
    const auto cancelled = co_await Engine::cancel((*view)->root());
    co_await views_.close((*view)->root().tree->id());
    co_return nothing(cancelled);
  }

  Reply delete_session(Request& request) {
    const auto params = params_of<SessionRef>(request);
    if (!params) co_return failure(params.error());
    DeleteSession wish{*params};
    const auto deleted = co_await history_.handle(std::move(wish), request.stop.token());
    if (!deleted && deleted.error().code != ErrorCode::not_found) co_return failure(deleted.error());
    co_await views_.close(params->session_id);
    co_return RawJson{"{}"};  // ACP lets it be repeated.
  }

  Reply prompt(Request& request) {
    auto view = view_of(request);
    if (view && (*view)->is_broken()) view = co_await reattach((*view)->root().tree);
    if (!view) co_return failure(view.error());
    auto prompt = read_prompt(request.params["prompt"]);
    if (!prompt) co_return failure(prompt.error());
    prompt->text = (*view)->options().expand_command(std::move(prompt->text));

    const auto& root = (*view)->root();
    (*view)->transcript().expect_echo(*prompt);
    PromptSession turn{.prompt = prompt->text, .attachments = prompt->attachments, .on_ask = OnAsk::wait};
    const auto turn_id = co_await engine_.prompt(root, std::move(turn), client_.env);
    if (!turn_id) {
      (*view)->transcript().forget_echo(*prompt);
      co_return failure(turn_id.error());
    }
    const auto result = co_await wait_or_cancel(root, *turn_id, request);
    co_await (*view)->in_step(peer_.channel().closed());
    co_return result.and_then(prompt_response);
  }

  Reply cancel(Request& request) {
    const auto session =
        params_of<SessionRef>(request).and_then([&](const auto& ref) { return views_.session(ref.session_id); });
    if (!session) co_return failure(session.error());
    const auto cancelled = co_await Engine::cancel(*session);
    co_return nothing(cancelled);
  }

  Reply set_mode(Request& request) {
    const auto view = view_of(request);
    if (!view) co_return failure(view.error());
    const auto params = params_of<SetMode>(request);
    if (!params) co_return failure(params.error());
    UpdateSession changes{.mode = params->mode};
    const auto updated = co_await engine_.update((*view)->root(), std::move(changes), client_.env);
    co_return nothing(updated);
  }

  Reply set_option(Request& request) {
    const auto view = view_of(request);
    if (!view) co_return failure(view.error());
    const auto& root = (*view)->root();
    const auto& options = (*view)->options();
    const auto params = params_of<SetOption>(request);
    if (!params) co_return failure(params.error());

    UpdateSession changes;
    if (params->id == OptionId::mode) changes.mode = value_named<Mode>(params->value);
    if (params->id == OptionId::model && options.offers_model(*root.session, params->value))
      changes.model = params->value;
    if (params->id == OptionId::agent && options.offers_agent(*root.session, params->value))
      changes.agent = params->value;
    if (!changes.mode && !changes.model && !changes.agent) {
      co_return failure(ErrorCode::invalid_params, "\"{}\" is not one of the values of {}.",
                        text::summary(params->value, 80), name_of(params->id));
    }
    const auto updated = co_await engine_.update(root, std::move(changes), client_.env);
    if (!updated) co_return failure(updated.error());
    co_return json_object([&](JsonWriter& out) { options.write_config(out, *root.session); });
  }

  Reply cancel_request(Request& request) {
    peer_.cancel_request(request.params["requestId"].dump());
    co_return RawJson{"{}"};
  }

  Reply attach(Request& request, SessionHandle root, View::History history) {
    auto servers = read_mcp_servers(request.params["mcpServers"]);
    if (!servers) co_return failure(servers.error());
    root.tree->editor_servers() = std::move(*servers);
    const auto view = co_await views_.open(root, client_.env, capabilities_, history);
    if (!view) co_return failure(view.error());
    request.afterwards.emplace(greet(*view));
    co_return json_object([&](JsonWriter& out) {
      if (request.method == "session/new") out.member("sessionId", root.tree->id());
      Options::write_modes(out, *root.session);
      (*view)->options().write_config(out, *root.session);
    });
  }

  static Task<> greet(std::shared_ptr<View> view) {
    view->greet();
    co_return;
  }

  /// After the store has failed, the tree is loaded anew.
  Task<Result<std::shared_ptr<View>>> reattach(std::shared_ptr<Tree> spoilt) {
    const auto root = co_await engine_.open(spoilt->id());
    if (!root) co_return failure(root.error());
    root->tree->editor_servers() = spoilt->editor_servers();
    auto view = co_await views_.open(*root, client_.env, capabilities_, View::History::skip);
    if (view) (*view)->greet();
    co_return view;
  }

  Result<std::shared_ptr<View>> view_of(const Request& request) const {
    return params_of<SessionRef>(request).and_then([&](const auto& ref) { return views_.of_root(ref.session_id); });
  }

  Engine& engine_;
  History& history_;
  Peer& peer_;
  const Client& client_;
  Capabilities capabilities_;
  OpenViews views_;
};

Methods::Methods(Engine& engine, History& history, Peer& peer, const Client& client)
    : handlers_(std::make_unique<Handlers>(engine, history, peer, client)) {}

Methods::~Methods() = default;

Task<Result<RawJson>> Methods::handle(Request& request) { return handlers_->dispatch(request); }

Task<> Methods::finish() { return handlers_->finish(); }

}  // namespace subagentd::acp
