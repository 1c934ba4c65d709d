#pragma once

#include "protocol/messages/session_methods.hpp"

/// Finding, reading and removing stored sessions.
namespace subagentd::protocol {

struct SearchMatch {
  std::string session_id;
  std::string excerpt;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id, "The listed session, or a subagent of it.");
    field("excerpt", self.excerpt, "One line around the first word that was sought.");
  }
};

struct ListedSession : SessionInfo {
  static constexpr std::string_view schema_name = "ListedSession";
  std::optional<SearchMatch> match;

  static void fields(auto& self, auto&& field) {
    SessionInfo::fields(self, field);
    field("match", self.match, "Only in the answer to a search.");
  }
};

struct ListSessions {
  static constexpr std::string_view method = "session/list";
  static constexpr std::string_view summary = "Lists roots, or one session's children, the latest used first.";
  struct Reply {
    std::vector<ListedSession> sessions;
    std::optional<std::string> next_cursor;

    static void fields(auto& self, auto&& field) {
      field("sessions", self.sessions);
      field("nextCursor", self.next_cursor, "Absent from the last page.");
    }
  };

  std::optional<std::string> workspace;
  std::optional<std::string> parent_id;
  std::optional<bool> subagents;
  std::optional<std::string> agent;
  std::optional<SessionStatus> status;
  std::optional<std::string> search;
  std::optional<std::string> cursor;
  std::optional<std::int64_t> limit;

  static void fields(auto& self, auto&& field) {
    field("workspace", self.workspace);
    field("parentId", self.parent_id);
    field("subagents", self.subagents, "Without parentId: list subagents of any depth too, each for itself.");
    field("agent", self.agent);
    field("status", self.status);
    field("search", self.search, "Words and \"phrases\" that must all occur in one session, in any letter case.");
    field("cursor", self.cursor);
    field("limit", self.limit, "From 1 to 1000. Default: 50.");
  }
};

enum class ExportFormat : std::uint8_t { markdown, json };
constexpr auto names_of(ExportFormat) { return names("markdown", "json"); }

struct ExportSession : SessionRef {
  static constexpr std::string_view method = "session/export";
  static constexpr std::string_view summary = "Gives the whole transcript of a root or a subagent.";
  struct Reply {
    std::string text;
    static void fields(auto& self, auto&& field) { field("text", self.text); }
  };

  std::optional<ExportFormat> format;
  std::optional<bool> subagents;

  static void fields(auto& self, auto&& field) {
    SessionRef::fields(self, field);
    field("format", self.format, "Default: markdown.");
    field("subagents", self.subagents, "Whether its descendants' transcripts follow. Default: true.");
  }
};

struct DeleteSession : SessionRef {
  static constexpr std::string_view method = "session/delete";
  static constexpr std::string_view summary = "Erases a root, its subagents and all that was kept for them.";
  using Reply = Empty;

  std::optional<bool> discard_unmerged;

  static void fields(auto& self, auto&& field) {
    SessionRef::fields(self, field);
    field("discardUnmerged", self.discard_unmerged, "Also if a worktree of it holds work that was never merged.");
  }
};

struct KeptSession {
  std::string session_id;
  std::string reason;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("reason", self.reason);
  }
};

struct PruneSessions {
  static constexpr std::string_view method = "session/prune";
  static constexpr std::string_view summary = "Deletes the trees that have not been used for some days.";
  struct Reply {
    std::int64_t deleted = 0;
    std::vector<KeptSession> kept;
    std::int64_t stored_bytes = 0;

    static void fields(auto& self, auto&& field) {
      field("deleted", self.deleted, "How many trees. With dryRun, how many are old enough.");
      field("kept", self.kept, "Old enough, but in use or with unmerged work.");
      field("storedBytes", self.stored_bytes, "What the history takes now.");
    }
  };

  std::int64_t unused_days = 0;
  std::optional<std::string> workspace;
  std::optional<bool> dry_run;

  static void fields(auto& self, auto&& field) {
    field("unusedDays", self.unused_days, "From 0 to 36500.");
    field("workspace", self.workspace, "Default: all.");
    field("dryRun", self.dry_run, "Only count.");
  }
};

}  // namespace subagentd::protocol
