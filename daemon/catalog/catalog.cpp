#include "catalog/catalog.hpp"

#include "catalog/agent_file.hpp"
#include "catalog/built_in.hpp"
#include "protocol/text.hpp"

namespace subagentd {

std::shared_ptr<const Catalog> Catalog::load(const Environment& /*env*/, std::string_view /*workspace*/,
                                             const LinkJudge& /*may_follow*/) {
  static const auto built_in = [] {
    auto catalog = std::make_shared<Catalog>();
    for (const auto& file : built_in_agent_files()) {
      auto agent = read_agent_file(file.text, file.name);
      if (agent) {
        catalog->agents_.push_back(std::make_shared<Agent>(std::move(*agent)));
      } else {
        catalog->diagnostics_.push_back(
            {std::string(file.name), agent.error().line, protocol::Severity::error, agent.error().message});
      }
    }
    return catalog;
  }();
  return built_in;
}

Result<const Agent*> Catalog::find(std::string_view name) const {
  std::vector<std::string_view> known;
  for (const auto& agent : agents_) {
    if (text::same_ignoring_case(agent->name, text::trim(name))) return agent.get();
    known.emplace_back(agent->name);
  }
  return failure(ErrorCode::not_found, "There is no agent \"{}\". {}", text::summary(name, 80),
                 text::suggest(name, known));
}

protocol::ListAgents::Reply Catalog::describe() const {
  protocol::ListAgents::Reply reply{.diagnostics = diagnostics_};
  for (const auto& agent : agents_) {
    protocol::AgentInfo info{agent->name, agent->description, agent->dialect, agent->scope, agent->path, agent->mode};
    info.model_invocable = agent->mode != protocol::AgentMode::primary;
    for (const auto tool : permission::built_in_tools) info.tools.emplace(tool, agent->tools.access_to(tool));
    reply.agents.push_back(std::move(info));
  }
  return reply;
}

}  // namespace subagentd
