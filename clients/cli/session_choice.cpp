#include "cli/session_choice.hpp"

#include "protocol/messages/history_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

std::optional<Budget> budget_of(const RunOptions& options) {
  const auto& budget = options.budget;
  return budget.tokens || budget.usd || budget.seconds || budget.steps ? std::optional(budget) : std::nullopt;
}

}  // namespace

Result<std::string> create_session(Connection& connection, const RunOptions& options) {
  const CreateSession request{".", options.agent, options.model, options.mode, std::nullopt, budget_of(options)};
  return connection.call(request).map([](const SessionRef& created) { return created.session_id; });
}

Result<std::string> latest_session(Connection& connection) {
  const auto page = connection.call(ListSessions{.workspace = "."});
  if (!page) return failure(page.error());
  for (const auto& session : page->sessions) {
    if (session.status != SessionStatus::idle) return session.session_id;
  }
  return failure(ErrorCode::not_found, "There is no session in this workspace.");
}

Result<void> update_session(Connection& connection, const std::string& id, const RunOptions& options) {
  if (budget_of(options))
    return failure(ErrorCode::invalid_params, "A budget is given when a session is made, so not with --session.");
  if (!options.agent && !options.model && !options.mode) return {};
  return connection.call(UpdateSession{id, options.agent, options.model, options.mode}).map([](Empty) {});
}

}  // namespace subagentd::cli
