#pragma once

#include "engine/engine.hpp"
#include "server/acp/tool_calls.hpp"

namespace subagentd::acp {

/// Puts a tree's approvals and questions to the client as requests, and withdraws one when it is settled elsewhere.
class Asks {
 public:
  Asks(Engine& engine, Peer& peer, std::shared_ptr<Tree> tree, const Outlet& outlet, const ToolCalls& calls);

  void follow(const protocol::Event& event);
  /// Nothing is asked before this, since the client cannot place a request until it has been given the session.
  void begin();
  /// Withdraws all, and waits for that. What is waiting in the tree stays so, for another client.
  Task<> finish();

 private:
  void ask(const std::string& id);
  Task<> ask_approval(std::shared_ptr<Approval> approval, std::stop_token stop);
  Task<> ask_question(std::shared_ptr<Question> question, std::stop_token stop);
  Task<std::optional<Peer::Response>> put(const Session& asker, std::string_view method, RawJson params,
                                          std::stop_token stop);

  Engine& engine_;
  Peer& peer_;
  std::shared_ptr<Tree> tree_;
  const Outlet& outlet_;
  const ToolCalls& calls_;
  bool begun_ = false;
  std::vector<std::string> held_back_;
  std::map<std::string, std::stop_source> asked_;
  TaskGroup tasks_;
};

}  // namespace subagentd::acp
