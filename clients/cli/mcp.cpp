#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/mcp_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t longest_description = 80;

std::string state_of(const McpServerInfo& server) {
  switch (server.state) {
    case McpState::ready: return fmt::format("ready, protocol {}", server.protocol_version.value_or(""));
    case McpState::untrusted: return "waits for `subagentd trust`";
    case McpState::replaced: return "replaced by another of that name";
    default: return std::string(name_of(server.state));
  }
}

std::string text_of(const McpServerInfo& server) {
  auto shown = fmt::format("{}: {}\n  from {}{}\n", one_line(server.name), state_of(server), one_line(server.origin),
                           server.agent ? ", only for " + one_line(*server.agent) : "");
  const auto add = [&](std::string_view line) {
    if (!line.empty()) shown += fmt::format("  {}\n", one_line(line));
  };
  add(server.target);
  add(server.error.value_or(""));
  for (const auto& note : server.notes) add(note);
  for (const auto& tool : server.tools) {
    shown += fmt::format("    {}{}  {}\n", one_line(tool.name), tool.read_only ? " (reads)" : "",
                         one_line(text::summary(tool.description, longest_description)));
  }
  return shown;
}

}  // namespace

Outcome list_mcp_servers(Host& host, const CommonOptions& common) {
  const auto reply = call_once(host, common, ListMcpServers{{"."}});
  if (!reply) return failure(reply.error());
  std::string shown = reply->servers.empty() ? "There are no MCP servers. Add one under `mcp` in the settings.\n" : "";
  for (const auto& server : reply->servers) shown += text_of(server);
  for (const auto& warning : reply->warnings) complain(warning);
  const bool any_failed = std::ranges::count(reply->servers, McpState::failed, &McpServerInfo::state) > 0;
  return print(common.json ? encode(*reply).text + '\n' : shown).map([&] {
    return any_failed ? ExitCode::failure : ExitCode::success;
  });
}

}  // namespace subagentd::cli
