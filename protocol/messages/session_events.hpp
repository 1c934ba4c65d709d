#pragma once

#include "protocol/json/writer.hpp"
#include "protocol/messages/options.hpp"
#include "protocol/messages/turn_result.hpp"

/// Events about sessions, turns and what is said in them.
namespace subagentd::protocol {

enum class Invocation : std::uint8_t { manual, automatic };
constexpr auto names_of(Invocation) { return names("manual", "automatic"); }

struct SessionStarted {
  static constexpr std::string_view type = "session.started";
  std::string agent;
  Invocation invocation = Invocation::manual;
  std::optional<std::string> workspace;
  std::optional<std::string> parent_id;
  std::optional<std::string> tool_call_id;
  std::optional<std::string> title;
  std::optional<std::string> reason;
  std::optional<std::string> model;
  std::optional<Mode> mode;
  std::optional<OnAsk> on_ask;
  std::optional<bool> inherits_tools;

  static void fields(auto& self, auto&& field) {
    field("agent", self.agent);
    field("invocation", self.invocation, "Whether the user or a model chose the agent.");
    field("workspace", self.workspace, "Roots only.");
    field("parentId", self.parent_id);
    field("toolCallId", self.tool_call_id, "The parent's call that started it.");
    field("title", self.title);
    field("reason", self.reason, "Why the model chose this agent.");
    field("model", self.model, "Only if one was chosen for this session.");
    field("mode", self.mode, "Roots only.");
    field("onAsk", self.on_ask, "Roots only.");
    field("inheritsTools", self.inherits_tools, "No agent was named, so it has its parent's tools.");
  }
};

struct SessionUpdated {
  static constexpr std::string_view type = "session.updated";
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<Mode> mode;
  std::optional<std::string> title;

  static void fields(auto& self, auto&& field) {
    field("agent", self.agent);
    field("model", self.model);
    field("mode", self.mode);
    field("title", self.title);
  }
};

struct TurnStarted {
  static constexpr std::string_view type = "turn.started";
  std::string turn_id;
  std::string model;
  std::optional<bool> delegated;

  static void fields(auto& self, auto&& field) {
    field("turnId", self.turn_id);
    field("model", self.model, "As provider/id.");
    field("delegated", self.delegated, "The parent's turn waits for this one.");
  }
};

struct TurnFinished {
  static constexpr std::string_view type = "turn.finished";
  TurnResult result;

  static void fields(auto& self, auto&& field) { field("result", self.result); }
};

/// A piece of a message that is still arriving.
struct Delta {
  static constexpr bool live_only = true;
  std::string text;
  std::optional<bool> restart;

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("restart", self.restart, "This replaces the pieces so far: you joined mid-message, or it is being retried.");
  }
};

struct MessageDelta : Delta {
  static constexpr std::string_view type = "message.delta";
};

struct ReasoningDelta : Delta {
  static constexpr std::string_view type = "reasoning.delta";
};

struct Prompt {
  std::string text;
  Attachments attachments;

  bool operator==(const Prompt&) const = default;

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("attachments", self.attachments);
  }
};

/// A prompt to a busy session. It enters, as message.completed, at the next step.
struct MessageQueued : Prompt {
  static constexpr std::string_view type = "message.queued";
};

/// A call as the model wrote it.
struct ToolCall {
  std::string id;
  std::string provider_id;
  std::string tool;
  std::string arguments;

  static void fields(auto& self, auto&& field) {
    field("toolCallId", self.id, "Unique, unlike some providers' ids.");
    field("providerId", self.provider_id);
    field("tool", self.tool);
    field("arguments", self.arguments, "Text that should be JSON.");
  }
};

/// What a provider needs back with a message, such as signed reasoning. It means nothing to any other.
struct ProviderData {
  std::string source;
  RawJson data;

  static void fields(auto& self, auto&& field) {
    field("source", self.source);
    field("data", self.data, "Opaque.");
  }
};

enum class Role : std::uint8_t { user, assistant };
constexpr auto names_of(Role) { return names("user", "assistant"); }

struct MessageCompleted : Prompt {
  static constexpr std::string_view type = "message.completed";
  Role role = Role::user;
  std::optional<std::string> reasoning;
  std::optional<std::vector<ToolCall>> tool_calls;
  std::optional<ProviderData> provider_data;

  static void fields(auto& self, auto&& field) {
    field("role", self.role);
    Prompt::fields(self, field);
    field("reasoning", self.reasoning);
    field("toolCalls", self.tool_calls);
    field("providerData", self.provider_data);
  }
};

enum class RequestState : std::uint8_t { queued, throttled, sending };
constexpr auto names_of(RequestState) { return names("queued", "throttled", "sending"); }

struct RequestWaiting {
  static constexpr std::string_view type = "request.waiting";
  RequestState state = RequestState::queued;

  static void fields(auto& self, auto&& field) {
    field("state", self.state, "Its model request waits behind others, or for a provider's rate limit; then is sent.");
  }
};

struct UsageReported {
  static constexpr std::string_view type = "usage";
  Usage request;
  Usage turn;
  std::optional<std::int64_t> context_window;

  static void fields(auto& self, auto&& field) {
    field("request", self.request, "Of the model request that just ended.");
    field("turn", self.turn, "This session's own, so far in this turn.");
    field("contextWindow", self.context_window, "In tokens, where it is known.");
  }
};

enum class Severity : std::uint8_t { info, warning, error };
constexpr auto names_of(Severity) { return names("info", "warning", "error"); }

struct Notice {
  static constexpr std::string_view type = "notice";
  Severity severity = Severity::info;
  std::string text;

  static void fields(auto& self, auto&& field) {
    field("severity", self.severity);
    field("text", self.text);
  }
};

}  // namespace subagentd::protocol
