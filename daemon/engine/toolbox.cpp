#include "engine/toolbox.hpp"

#include <algorithm>

#include "engine/authority.hpp"
#include "engine/mcp_servers.hpp"
#include "engine/turn.hpp"

namespace subagentd {
namespace {

using protocol::Severity;

/// OpenAI refuses a request with more.
constexpr std::size_t max_offered_tools = 128;
constexpr std::size_t max_offered_bytes = 256 << 10;
constexpr std::chrono::seconds unexplained_wait{1};

/// A child for which no agent was named has its caller's tools.
const Agent* owner_of_tools(const Session& session, const Scope& scope) {
  if (session.info.inherits_tools && session.parent != nullptr) return owner_of_tools(*session.parent, scope);
  return scope.catalog->find(session.agent()).value_or(nullptr);
}

void tell_once(const Turn& turn, Severity severity, std::string text) {
  if (!turn.session.notices_given.contains(stable_hash(text))) turn.emit(protocol::Notice{severity, std::move(text)});
}

void report(const Turn& turn, const std::string& name, AttachedServer& attached) {
  if (std::exchange(attached.user_was_told, true)) return;
  const auto warn = [&](std::string_view what) {
    tell_once(turn, Severity::warning, fmt::format("The MCP server \"{}\" {}", name, what));
  };
  if (attached.is_starting()) {
    warn("is still starting, so this turn goes without its tools. Its `wait_seconds` says how long to wait.");
  } else if (attached.error) {
    warn("has failed, so its tools are missing. " + attached.error->message);
  } else if (const auto count = attached.offer->left_out.size(); count > 0) {
    warn(fmt::format("has tools that cannot be used ({}). `subagentd mcp` says why.", count));
  }
}

}  // namespace

Task<> Toolbox::add_mcp_tools(const Turn& turn) {
  auto& scope = *turn.scope;
  auto servers = servers_of(owner_of_tools(turn.session, scope), scope);
  if (servers.empty()) co_return;
  const auto authority = Authority::of(turn);
  std::erase_if(servers, [&](const auto* server) { return authority.refusal_of_server(server->name).has_value(); });

  loop::Timer explanation;
  if (&turn.session == scope.prompted)
    explanation.start(unexplained_wait, [&] { tell_once(turn, Severity::info, "Waiting for MCP servers to start."); });
  co_await attach_servers(turn.services, scope, servers, turn.stop());
  if (turn.is_stopped()) co_return;

  *this = Toolbox();
  for (const auto* server : servers) {
    auto& attached = *scope.attached.at(server);
    report(turn, server->name, attached);
    for (const auto& tool : attached.tools) from_servers_.push_back(&tool);
    const auto may_use = [&](const tools::Tool& tool) { return !authority.refusal_of(tool); };
    if (std::ranges::any_of(attached.tools, may_use) && !attached.offer->instructions.empty()) {
      instructions_ +=
          fmt::format("\n\n<mcp_server name=\"{}\">\n{}\n</mcp_server>", server->name, attached.offer->instructions);
    }
  }
  offered(authority);
  if (left_out_ == 0) co_return;
  tell_once(turn, Severity::warning,
            fmt::format("{} goes without the last {} of its MCP tools: a request has room for {} tools, in {} KiB. "
                        "Deny those that it does not need.",
                        turn.agent.name, left_out_, max_offered_tools, max_offered_bytes >> 10));
}

const tools::Tool* Toolbox::find(std::string_view name) const {
  if (const auto* built_in = tools::find(name)) return built_in;
  const auto found = std::ranges::find(from_servers_, name, [](const auto* tool) { return tool->spec.name; });
  return found == from_servers_.end() ? nullptr : *found;
}

std::span<const ToolSpec* const> Toolbox::offered(const Authority& authority) {
  if (std::exchange(offered_in_, authority.mode()) == authority.mode()) return offered_;
  offered_.clear();
  left_out_ = 0;
  std::size_t bytes = 0;
  const auto offer = [&](const tools::Tool& tool) {
    if (authority.refusal_of(tool)) return;
    bytes += tool.spec.description.size() + tool.spec.parameters.text.size();
    if (offered_.size() < max_offered_tools && bytes <= max_offered_bytes) return offered_.push_back(&tool.spec);
    ++left_out_;
  };
  for (const auto& tool : tools::all()) offer(tool);
  for (const auto* tool : from_servers_) offer(*tool);
  return offered_;
}

}  // namespace subagentd
