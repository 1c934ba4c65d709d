#pragma once

#include "engine/turn.hpp"
#include "tools/tool.hpp"

namespace subagentd {

/// The engine, as one tool call sees it.
class CallHost final : public tools::Host {
 public:
  CallHost(const Turn& turn, const std::string& call_id) : turn_(turn), call_id_(call_id) {}

  Task<Result<tools::Outcome>> delegate(const tools::Delegation& delegation) override;
  Task<std::optional<std::string>> ask(std::string question, std::vector<std::string> options) override;
  Task<Result<void>> permit(tools::Destination destination) override;
  void show_output(std::string_view text) override;
  void show_todo(std::vector<protocol::TodoItem> items) override;
  Task<Result<void>> journal(const Place& place, const Change& change) override;
  std::optional<std::string> version_seen(const std::string& path) const override;
  std::string author_of(const std::string& path, std::string_view version) const override;

 private:
  const Turn& turn_;
  const std::string& call_id_;
};

}  // namespace subagentd
