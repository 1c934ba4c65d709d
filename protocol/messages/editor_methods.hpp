#pragma once

#include "protocol/messages/workspace_methods.hpp"

/// What every editor would otherwise work out for itself.
namespace subagentd::protocol {

enum class CompletionKind : std::uint8_t { agent, prompt, file };
constexpr auto names_of(CompletionKind) { return names("agent", "prompt", "file"); }

struct Completion {
  CompletionKind kind = CompletionKind::file;
  std::string text;
  std::optional<std::string> description;

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("text", self.text, "With its @, / or #.");
    field("description", self.description);
  }
};

struct CompletePrompt : WorkspaceRef {
  static constexpr std::string_view method = "prompt/complete";
  static constexpr std::string_view summary = "Completes the @agent, /prompt or #file that is being typed.";
  struct Reply {
    std::string typed;
    std::vector<Completion> items;

    static void fields(auto& self, auto&& field) {
      field("typed", self.typed, "The end of `text` that an item replaces.");
      field("items", self.items, "The best 50, the best first.");
    }
  };

  std::string text;

  static void fields(auto& self, auto&& field) {
    WorkspaceRef::fields(self, field);
    field("text", self.text, "The prompt up to the cursor.");
  }
};

struct ReportUnsaved {
  static constexpr std::string_view method = "editor/unsaved";
  static constexpr std::string_view summary = "Names the files with unsaved changes, which no agent may then change.";
  using Reply = Empty;

  std::vector<std::string> paths;

  static void fields(auto& self, auto&& field) {
    field("paths", self.paths, "Absolute. They replace this connection's earlier ones, and end with it.");
  }
};

struct Comparison {
  std::string path;
  std::string before;
  std::string after;

  static void fields(auto& self, auto&& field) {
    field("path", self.path, "Absolute.");
    field("before", self.before, "The whole text; empty if there is no file. To show, and never to write.");
    field("after", self.after);
  }
};

struct PreviewApproval {
  static constexpr std::string_view method = "approval/preview";
  static constexpr std::string_view summary = "Gives both sides of an approval's diff, for an editor's own view.";
  using Reply = Comparison;

  std::string approval_id;

  static void fields(auto& self, auto&& field) { field("approvalId", self.approval_id); }
};

struct CompareFile {
  static constexpr std::string_view method = "session/compare";
  static constexpr std::string_view summary = "Gives both sides of one file of session/diff.";
  using Reply = Comparison;

  std::string session_id;
  std::string path;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("path", self.path, "As session/diff gives it, or absolute.");
  }
};

}  // namespace subagentd::protocol
