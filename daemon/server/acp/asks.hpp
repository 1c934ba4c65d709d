#pragma once

#include "engine/engine.hpp"
#include "server/acp/updates.hpp"

namespace subagentd::acp {

/// Puts a tree's approvals and questions to the client as requests, and withdraws one when it is settled elsewhere.
class Asks {
 public:
  Asks(Engine& engine, Peer& peer, std::shared_ptr<Tree> tree, Updates& updates, Capabilities capabilities);

  /// Asks this one, if it is still waiting and has not been asked.
  void ask(const std::string& id);
  void ask_all_waiting();
  void withdraw(const std::string& id);
  /// Withdraws all, and waits for that. What is waiting in the tree stays so, for another client.
  Task<> finish();

 private:
  Task<> ask_approval(std::shared_ptr<Approval> approval, std::stop_token stop);
  Task<> ask_question(std::shared_ptr<Question> question, std::stop_token stop);
  Task<bool> leaves_no_answer(const Result<Peer::Response>& response, const std::string& asked_on);

  Engine& engine_;
  Peer& peer_;
  std::shared_ptr<Tree> tree_;
  Updates& updates_;
  Capabilities capabilities_;
  std::map<std::string, std::stop_source> asked_;
  TaskGroup tasks_;
};

}  // namespace subagentd::acp
