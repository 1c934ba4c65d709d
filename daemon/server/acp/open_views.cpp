#include "server/acp/open_views.hpp"

#include "protocol/text.hpp"

namespace subagentd::acp {
namespace {

constexpr std::size_t max_open_sessions = 1000;

}  // namespace

Task<Result<std::shared_ptr<View>>> OpenViews::open(SessionHandle root, Environment env, Capabilities capabilities,
                                                    View::History history) {
  const auto& workspace = root.tree->workspace().root();
  auto models = co_await engine_.workspaces().list_models(workspace, env);
  if (!models) co_return failure(models.error());
  auto agents = co_await engine_.workspaces().list_agents(workspace, env);
  if (!agents) co_return failure(agents.error());
  auto prompts = co_await engine_.workspaces().list_prompts(workspace, env);
  if (!prompts) co_return failure(prompts.error());

  const auto& root_id = root.tree->id();
  while (views_.contains(root_id)) co_await close(root_id);
  if (views_.size() >= max_open_sessions) {
    co_return failure(ErrorCode::overloaded, "A connection has at most {} sessions open. Close one.",
                      max_open_sessions);
  }
  Options options{std::move(*models), std::move(agents->agents), std::move(prompts->prompts)};
  auto view = std::make_shared<View>(engine_, peer_, root, std::move(options), capabilities, history);
  views_[root_id] = view;
  const auto attached = co_await view->attach();
  if (attached) co_return view;
  if (of_root(root_id).value_or(nullptr) == view) co_await close(root_id);
  co_return failure(attached.error());
}

Task<> OpenViews::close(std::string root_id) {
  const auto node = views_.extract(root_id);
  if (node) co_await node.mapped()->finish();
}

Task<> OpenViews::close_all() {
  while (!views_.empty()) co_await close(views_.begin()->first);
}

Result<SessionHandle> OpenViews::session(const std::string& session_id) const {
  for (const auto& [root_id, view] : views_) {
    const auto& tree = view->root().tree;
    if (tree->sessions().contains(session_id)) return SessionHandle{tree, &tree->session(session_id)};
  }
  return failure(ErrorCode::not_found,
                 "The session \"{}\" is not open here. Use session/new, session/load or session/resume.",
                 text::summary(session_id, 80));
}

Result<std::shared_ptr<View>> OpenViews::of_root(const std::string& session_id) const {
  if (const auto found = views_.find(session_id); found != views_.end()) return found->second;
  const auto child = session(session_id);
  return child ? not_a_root(*child) : failure(child.error());
}

Failure not_a_root(const SessionHandle& child) {
  return failure(ErrorCode::invalid_params, "That is a subagent. Use its root, {}.", child.tree->id());
}

}  // namespace subagentd::acp
