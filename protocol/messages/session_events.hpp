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
  std::optional<Budget> budget;
  std::optional<Isolation> isolation;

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
    field("budget", self.budget, "For each of its turns.");
    field("isolation", self.isolation);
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
  std::optional<std::string> agent;
  std::optional<std::string> tool_call_id;
  std::optional<bool> background;

  static void fields(auto& self, auto&& field) {
    field("turnId", self.turn_id);
    field("model", self.model, "As provider/id.");
    field("agent", self.agent, "For this turn alone, as a prompt file asks.");
    field("toolCallId", self.tool_call_id, "The parent's call. The parent's turn does not end before this one.");
    field("background", self.background, "That call returned at once, and the result will come as a message.");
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

/// What the daemon itself tells a model, such as a background subagent's result, reaches it as the user's.
enum class Role : std::uint8_t { user, assistant, daemon };
constexpr auto names_of(Role) { return names("user", "assistant", "daemon"); }

struct Prompt {
  std::string text;
  Attachments attachments;
  std::optional<std::string> model_text;
  std::optional<std::string> from_turn_id;

  /// As the user sees it.
  bool operator==(const Prompt& other) const { return text == other.text && attachments == other.attachments; }

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("attachments", self.attachments);
    field("modelText", self.model_text, "What the model is given in their place: with /prompts and #files filled in.");
    field("fromTurnId", self.from_turn_id, "The background subagent's turn whose result this is.");
  }
};

/// A prompt to a busy session. It enters, as message.completed, at the next step.
struct MessageQueued : Prompt {
  static constexpr std::string_view type = "message.queued";
  Role role = Role::user;

  static void fields(auto& self, auto&& field) {
    field("role", self.role);
    Prompt::fields(self, field);
  }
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

struct MessageCompleted : Prompt {
  static constexpr std::string_view type = "message.completed";
  Role role = Role::user;
  std::optional<std::string> reasoning;
  std::optional<std::vector<ToolCall>> tool_calls;
  std::optional<ProviderData> provider_data;
  std::optional<std::string> answered_by;

  static void fields(auto& self, auto&& field) {
    field("role", self.role);
    Prompt::fields(self, field);
    field("reasoning", self.reasoning);
    field("toolCalls", self.tool_calls);
    field("providerData", self.provider_data);
    field("answeredBy", self.answered_by, "The subagent whose answer this is, word for word.");
  }
};

struct HistoryCompacted {
  static constexpr std::string_view type = "history.compacted";
  std::string summary;
  std::int64_t kept = 0;

  static void fields(auto& self, auto&& field) {
    field("summary", self.summary, "From now on the model is given this in place of the earlier messages.");
    field("kept", self.kept, "How many of the latest messages stay as they are.");
  }
};

struct WorktreeOpened {
  static constexpr std::string_view type = "worktree.opened";
  std::string folder;
  std::string workspace;
  std::string base;

  static void fields(auto& self, auto&& field) {
    field("folder", self.folder);
    field("workspace", self.workspace, "Where the session and its descendants now work.");
    field("base", self.base, "Opaque.");
  }
};

struct WorktreeRemoved : Empty {
  static constexpr std::string_view type = "worktree.removed";
};

/// The workspace as it was before the tree's first command, which its diff is made against.
struct SnapshotTaken {
  static constexpr std::string_view type = "snapshot.taken";
  std::string snapshot;

  static void fields(auto& self, auto&& field) { field("snapshot", self.snapshot, "Opaque."); }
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
  std::string model;

  static void fields(auto& self, auto&& field) {
    field("request", self.request, "Of the model request that just ended.");
    field("turn", self.turn, "This session's own, so far in this turn.");
    field("contextWindow", self.context_window, "In tokens, where it is known.");
    field("model", self.model, "The one that answered, as provider/id.");
  }
};

enum class Severity : std::uint8_t { info, warning, error };
constexpr auto names_of(Severity) { return names("info", "warning", "error"); }

struct Notice {
  static constexpr std::string_view type = "notice";
  Severity severity = Severity::info;
  std::string text;
  std::optional<std::vector<Grant>> grants;

  static void fields(auto& self, auto&& field) {
    field("severity", self.severity);
    field("text", self.text);
    field("grants", self.grants, "Set if it says that these wait for workspace/trust.");
  }
};

}  // namespace subagentd::protocol
