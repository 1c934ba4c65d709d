#pragma once

#include "protocol/messages/turn_result.hpp"

/// Watching the whole daemon.
namespace subagentd::protocol {

enum class WorkState : std::uint8_t { queued, throttled, model, tool, user, subagents };
constexpr auto names_of(WorkState) { return names("queued", "throttled", "model", "tool", "user", "subagents"); }

struct WorkingSession {
  std::string session_id;
  std::optional<std::string> parent_id;
  std::string agent;
  std::string title;
  WorkState state = WorkState::subagents;
  std::optional<std::string> tool_title;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("parentId", self.parent_id);
    field("agent", self.agent);
    field("title", self.title);
    field("state", self.state, "What it waits for. With the first two, its model request has not been sent.");
    field("toolTitle", self.tool_title, "Of the call that is under way.");
  }
};

struct PendingAsk {
  std::string id;
  std::vector<std::string> agent_path;
  std::string title;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, "Of an approval or a question. approval/list has the rest.");
    field("agentPath", self.agent_path, "Names from the root down.");
    field("title", self.title);
  }
};

struct WorkingTree {
  std::string workspace;
  std::int64_t started_ms = 0;
  Usage usage;
  std::vector<WorkingSession> sessions;
  std::vector<PendingAsk> pending;

  static void fields(auto& self, auto&& field) {
    field("workspace", self.workspace);
    field("startedMs", self.started_ms, "When its oldest running turn began.");
    field("usage", self.usage, "Of its running turns so far, with the subagents that they have had.");
    field("sessions", self.sessions, "Those that run, and their ancestors. The root is first, and parents precede.");
    field("pending", self.pending);
  }
};

struct ProviderQueue {
  std::string provider;
  std::int64_t in_flight = 0;
  std::int64_t queued = 0;
  std::int64_t throttled = 0;

  static void fields(auto& self, auto&& field) {
    field("provider", self.provider, "That of the model which the turns began with.");
    field("inFlight", self.in_flight);
    field("queued", self.queued, "Requests that wait for a place.");
    field("throttled", self.throttled, "Requests that wait because of the provider's rate limit.");
  }
};

struct Overview {
  static constexpr std::string_view method = "daemon/overview";
  static constexpr std::string_view summary = "Sent by the daemon after daemon/watch. It replaces the one before.";

  std::vector<WorkingTree> trees;
  std::vector<ProviderQueue> queues;

  static void fields(auto& self, auto&& field) {
    field("trees", self.trees, "Those with a running turn, the oldest first.");
    field("queues", self.queues);
  }
};

struct WatchDaemon : Empty {
  static constexpr std::string_view method = "daemon/watch";
  static constexpr std::string_view summary =
      "After the reply comes a daemon/overview, and another whenever it changes, at most ten times a second.";
  using Reply = Empty;
};

struct UnwatchDaemon : Empty {
  static constexpr std::string_view method = "daemon/unwatch";
  static constexpr std::string_view summary = "Ends this connection's watch.";
  using Reply = Empty;
};

}  // namespace subagentd::protocol
