#pragma once

#include "protocol/messages/options.hpp"
#include "protocol/messages/turn_result.hpp"

/// Each method is a struct of its parameters, with its name, a summary and the type of its reply.
namespace subagentd::protocol {

struct SessionRef {
  std::string session_id;

  static void fields(auto& self, auto&& field) { field("sessionId", self.session_id); }
};

inline constexpr std::string_view about_env = "The whole environment for commands, settings and keys. Never stored.";
inline constexpr std::string_view about_schema = "A JSON Schema that the answer must fit. It comes back as `output`.";
inline constexpr std::string_view about_model = "provider/id, an alias, or an id of the default provider.";

struct CreateSession {
  static constexpr std::string_view method = "session/create";
  static constexpr std::string_view summary = "Starts a tree, with no turn yet.";
  using Reply = SessionRef;

  std::string workspace;
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<Mode> mode;
  std::optional<OnAsk> on_ask;
  std::optional<Budget> budget;
  std::optional<Variables> env;

  static void fields(auto& self, auto&& field) {
    field("workspace", self.workspace, "A folder. Absolute, unless the connection has a cwd.");
    field("agent", self.agent, "Default: main.");
    field("model", self.model, about_model);
    field("mode", self.mode);
    field("onAsk", self.on_ask, "Default: deny for session/run, wait for session/create.");
    field("budget", self.budget, "For each turn, with all that it delegates.");
    field("env", self.env, about_env);
  }
};

struct RunSession : CreateSession {
  static constexpr std::string_view method = "session/run";
  static constexpr std::string_view summary = "Creates a session, prompts it and waits for the Result.";
  using Reply = TurnResult;

  std::string prompt;
  Attachments attachments;
  std::optional<RawJson> output_schema;

  static void fields(auto& self, auto&& field) {
    CreateSession::fields(self, field);
    field("prompt", self.prompt);
    field("attachments", self.attachments);
    field("outputSchema", self.output_schema, about_schema);
  }
};

struct PromptSession {
  static constexpr std::string_view method = "session/prompt";
  static constexpr std::string_view summary = "Begins a turn, or steers the running one. Answers once it is stored.";
  struct Reply {
    std::string turn_id;
    static void fields(auto& self, auto&& field) { field("turnId", self.turn_id); }
  };

  std::string session_id;
  std::string prompt;
  Attachments attachments;
  std::optional<RawJson> output_schema;
  std::optional<OnAsk> on_ask;
  std::optional<Variables> env;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("prompt", self.prompt);
    field("attachments", self.attachments);
    field("outputSchema", self.output_schema, about_schema);
    field("onAsk", self.on_ask, "For this turn alone.");
    field("env", self.env, about_env);
  }
};

struct WaitSession {
  static constexpr std::string_view method = "session/wait";
  static constexpr std::string_view summary = "Gives the Result of a turn, once it has ended.";
  using Reply = TurnResult;

  std::string session_id;
  std::optional<std::string> turn_id;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("turnId", self.turn_id, "Default: the latest.");
  }
};

struct CancelSession : SessionRef {
  static constexpr std::string_view method = "session/cancel";
  static constexpr std::string_view summary = "Answers once the subtree's turns, requests and processes are gone.";
  using Reply = Empty;
};

struct UpdateSession {
  static constexpr std::string_view method = "session/update";
  static constexpr std::string_view summary = "Changes the mode at once, and the agent or model from the next turn.";
  using Reply = Empty;

  std::string session_id;
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<Mode> mode;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("agent", self.agent);
    field("model", self.model, about_model);
    field("mode", self.mode);
  }
};

struct Subscribe {
  static constexpr std::string_view method = "session/subscribe";
  static constexpr std::string_view summary = "After the reply come the tree's stored events, then its live ones.";
  struct Reply {
    std::int64_t last_seq = 0;
    static void fields(auto& self, auto&& field) { field("lastSeq", self.last_seq); }
  };

  std::string session_id;
  std::optional<std::int64_t> after_seq;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id, "Any session of the tree.");
    field("afterSeq", self.after_seq, "Default: 0.");
  }
};

struct Unsubscribe : SessionRef {
  static constexpr std::string_view method = "session/unsubscribe";
  static constexpr std::string_view summary = "Ends this connection's subscription to the tree.";
  using Reply = Empty;
};

struct Lagged {
  static constexpr std::string_view method = "session/lagged";
  static constexpr std::string_view summary = "Sent by the daemon: you fell too far behind, so subscribe again.";

  std::string session_id;
  std::int64_t last_seq = 0;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id, "The root.");
    field("lastSeq", self.last_seq, "The last stored event that you were sent.");
  }
};

enum class SessionStatus : std::uint8_t { completed, cancelled, failed, limit_reached, interrupted, running, idle };
constexpr auto names_of(SessionStatus) {
  return names("completed", "cancelled", "failed", "limit_reached", "interrupted", "running", "idle");
}

struct SessionInfo {
  std::string session_id;
  std::string root_id;
  std::optional<std::string> parent_id;
  std::string workspace;
  std::string agent;
  std::string title;
  SessionStatus status = SessionStatus::idle;
  std::int64_t created_ms = 0;
  std::int64_t updated_ms = 0;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("rootId", self.root_id);
    field("parentId", self.parent_id);
    field("workspace", self.workspace);
    field("agent", self.agent);
    field("title", self.title);
    field("status", self.status, "That of its latest turn; idle before the first.");
    field("createdMs", self.created_ms);
    field("updatedMs", self.updated_ms);
  }
};

struct GetSession : SessionRef {
  static constexpr std::string_view method = "session/get";
  static constexpr std::string_view summary = "Describes one session.";
  struct Reply : SessionInfo {
    static constexpr std::string_view schema_name = "SessionDetails";
    std::int64_t last_seq = 0;

    static void fields(auto& self, auto&& field) {
      SessionInfo::fields(self, field);
      field("lastSeq", self.last_seq, "Of its tree.");
    }
  };
};

}  // namespace subagentd::protocol
