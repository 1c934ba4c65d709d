#pragma once

#include "protocol/messages/session_methods.hpp"

/// Showing and undoing what a session and its descendants changed.
namespace subagentd::protocol {

struct FileDiff {
  std::string path;
  std::string diff;
  bool journalled = true;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("diff", self.diff, "Unified text.");
    field("journalled", self.journalled, "False if no file tool changed it: a command did, or the user.");
  }
};

struct DiffSession : SessionRef {
  static constexpr std::string_view method = "session/diff";
  static constexpr std::string_view summary = "Shows a subtree's changes. A root's include those of commands.";
  struct Reply {
    std::vector<FileDiff> files;
    std::optional<std::string> next_cursor;

    static void fields(auto& self, auto&& field) {
      field("files", self.files);
      field("nextCursor", self.next_cursor, "Absent from the last page.");
    }
  };

  std::optional<std::string> cursor;
  std::optional<bool> paths_only;

  static void fields(auto& self, auto&& field) {
    SessionRef::fields(self, field);
    field("cursor", self.cursor);
    field("pathsOnly", self.paths_only, "Leaves each diff empty, which is quicker.");
  }
};

struct UndoSession : SessionRef {
  static constexpr std::string_view method = "session/undo";
  static constexpr std::string_view summary = "Takes a subtree's changes back, and keeps everyone else's.";
  struct Reply {
    std::vector<std::string> reverted;
    std::vector<std::string> conflicts;

    static void fields(auto& self, auto&& field) {
      field("reverted", self.reverted);
      field("conflicts", self.conflicts, "Changed since in the same place, and so left as they are.");
    }
  };

  std::optional<std::vector<std::string>> paths;
  std::optional<bool> redo;

  static void fields(auto& self, auto&& field) {
    SessionRef::fields(self, field);
    field("paths", self.paths, "Only these. On a root, what commands and the user changed in them goes too.");
    field("redo", self.redo, "Undoes the latest undo instead.");
  }
};

}  // namespace subagentd::protocol
