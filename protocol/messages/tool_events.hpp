#pragma once

#include "protocol/json/writer.hpp"
#include "protocol/messages/options.hpp"

/// Events about tool calls, and about what they ask of the user.
namespace subagentd::protocol {

/// What a call does, for a client to choose an icon by.
enum class ToolKind : std::uint8_t { read, search, edit, execute, fetch, delegate, other };
constexpr auto names_of(ToolKind) { return names("read", "search", "edit", "execute", "fetch", "delegate", "other"); }

struct ToolStarted {
  static constexpr std::string_view type = "tool.started";
  std::string tool_call_id;
  std::string tool;
  ToolKind kind = ToolKind::other;
  std::string title;
  RawJson input;
  std::optional<std::string> path;

  static void fields(auto& self, auto&& field) {
    field("toolCallId", self.tool_call_id);
    field("tool", self.tool);
    field("kind", self.kind);
    field("title", self.title);
    field("input", self.input, "The arguments; {} if they were not a JSON object.");
    field("path", self.path, "The file or folder concerned: absolute, with links resolved.");
  }
};

struct ToolOutput {
  static constexpr std::string_view type = "tool.output";
  static constexpr bool live_only = true;
  std::string tool_call_id;
  std::string text;

  static void fields(auto& self, auto&& field) {
    field("toolCallId", self.tool_call_id);
    field("text", self.text, "What a command has just printed.");
  }
};

enum class ToolStatus : std::uint8_t { completed, failed, denied, cancelled };
constexpr auto names_of(ToolStatus) { return names("completed", "failed", "denied", "cancelled"); }

/// A file as a session saw it, by which a later write is found to be stale.
struct Sighting {
  std::string path;
  std::string version;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("version", self.version, "Opaque.");
  }
};

struct ToolFinished {
  static constexpr std::string_view type = "tool.finished";
  std::string tool_call_id;
  std::string title;
  ToolStatus status = ToolStatus::completed;
  std::string output;
  std::optional<std::string> changed_file;
  std::optional<std::string> diff;
  std::optional<Sighting> saw;
  std::optional<Image> image;
  std::optional<std::vector<std::string>> rule_files;

  static void fields(auto& self, auto&& field) {
    field("toolCallId", self.tool_call_id);
    field("title", self.title);
    field("status", self.status);
    field("output", self.output, "Exactly what the model is told.");
    field("changedFile", self.changed_file);
    field("diff", self.diff, "Unified text.");
    field("saw", self.saw);
    field("image", self.image, "The model is shown this too.");
    field("ruleFiles", self.rule_files, "The nested AGENTS.md files that `output` ends with.");
  }
};

enum class TodoStatus : std::uint8_t { pending, in_progress, completed };
constexpr auto names_of(TodoStatus) { return names("pending", "in_progress", "completed"); }

struct TodoItem {
  std::string text;
  TodoStatus status = TodoStatus::pending;

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("status", self.status);
  }
};

struct TodoUpdated {
  static constexpr std::string_view type = "todo.updated";
  std::vector<TodoItem> items;

  static void fields(auto& self, auto&& field) { field("items", self.items, "The whole list."); }
};

enum class Beyond : std::uint8_t { network, no_sandbox };
constexpr auto names_of(Beyond) { return names("network", "noSandbox"); }

struct ApprovalRequested {
  static constexpr std::string_view type = "approval.requested";
  std::string approval_id;
  std::string tool_call_id;
  std::vector<std::string> agent_path;
  std::string tool;
  std::string title;
  std::string reason;
  std::optional<std::string> command;
  std::optional<std::string> path;
  std::optional<std::string> diff;
  std::optional<std::string> subject;
  std::optional<Beyond> beyond;
  bool can_remember = false;

  static void fields(auto& self, auto&& field) {
    field("approvalId", self.approval_id);
    field("toolCallId", self.tool_call_id);
    field("agentPath", self.agent_path, "Names from the root down.");
    field("tool", self.tool);
    field("title", self.title);
    field("reason", self.reason, "Why this is asked.");
    field("command", self.command, "Or an MCP tool's arguments. Whole and exact. Show this: the title may be cut.");
    field("path", self.path);
    field("diff", self.diff, "Unified text.");
    field("subject", self.subject, "The host, agent or skill; or what remembering covers of an MCP tool.");
    field("beyond", self.beyond, "The command gets the network, or runs with no sandbox at all.");
    field("canRemember", self.can_remember, "False for what is asked every time.");
  }
};

/// Who or what ended the wait for an approval or an answer.
enum class SettledBy : std::uint8_t { client, remembered, on_ask, turn_end };
constexpr auto names_of(SettledBy) { return names("client", "remembered", "onAsk", "turnEnd"); }

struct ApprovalResolved {
  static constexpr std::string_view type = "approval.resolved";
  std::string approval_id;
  Answer decision = Answer::deny;
  SettledBy by = SettledBy::client;
  std::optional<Remember> remember;
  std::optional<std::string> message;

  static void fields(auto& self, auto&& field) {
    field("approvalId", self.approval_id);
    field("decision", self.decision);
    field("by", self.by);
    field("remember", self.remember);
    field("message", self.message);
  }
};

struct QuestionAsked {
  static constexpr std::string_view type = "question.asked";
  std::string question_id;
  std::string tool_call_id;
  std::vector<std::string> agent_path;
  std::string question;
  std::vector<std::string> options;

  static void fields(auto& self, auto&& field) {
    field("questionId", self.question_id);
    field("toolCallId", self.tool_call_id);
    field("agentPath", self.agent_path, "Names from the root down.");
    field("question", self.question);
    field("options", self.options, "Suggestions; any text is a valid answer.");
  }
};

struct QuestionAnswered {
  static constexpr std::string_view type = "question.answered";
  std::string question_id;
  SettledBy by = SettledBy::client;
  std::optional<std::string> answer;

  static void fields(auto& self, auto&& field) {
    field("questionId", self.question_id);
    field("by", self.by);
    field("answer", self.answer, "Absent if none was given.");
  }
};

}  // namespace subagentd::protocol
