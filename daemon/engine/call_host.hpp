#pragma once

#include "engine/turn.hpp"
#include "tools/tool.hpp"

namespace subagentd {

/// The engine, as one tool call sees it.
class CallHost final : public tools::Host {
 public:
  CallHost(const Turn& turn, const protocol::ToolStarted& call) : turn_(turn), call_(call) {}

  Task<Result<tools::Outcome>> delegate(const tools::Delegation& delegation) override;
  std::string find_agents(std::string_view query) const override;
  Result<std::string> load_skill(std::string_view name) const override;
  Task<Result<std::string>> search_knowledge(std::string query) override;
  Task<std::optional<std::string>> ask(std::string question, std::vector<std::string> options,
                                       std::stop_token stop) override;
  Task<Result<void>> permit(tools::Destination destination) override;
  Task<Result<void>> journal(const Place& place, const Change& change) override;
  void show_output(std::string_view text) override;
  void show_todo(std::vector<protocol::TodoItem> items) override;
  std::optional<std::string> version_seen(const std::string& path) const override;
  std::string author_of(const std::string& path, std::string_view version) const override;

 private:
  const Turn& turn_;
  const protocol::ToolStarted& call_;
};

}  // namespace subagentd
