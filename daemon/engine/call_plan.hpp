#pragma once

#include "engine/scope.hpp"
#include "permission/script.hpp"
#include "tools/tool.hpp"

namespace subagentd {

/// A tool call, with all that a decision about it needs worked out.
struct CallPlan {
  /// A file that a command line reads or writes.
  struct File {
    std::string written;
    std::optional<Place> place;  ///< Absent if it is not known until the command runs.
    bool is_write = false;
    bool recursive = false;
    bool is_behind_link = false;  ///< The line does not name it.
  };

  const tools::Tool* tool = nullptr;
  std::unique_ptr<tools::Call> call;
  std::optional<Place> place;
  std::optional<std::string> subject;

  bool is_command = false;
  std::vector<permission::Invocation> invocations;
  std::vector<File> files;
  /// Why there is no sandbox on this machine or in these settings, if there is none.
  std::optional<std::string> no_sandbox;

  bool is_sandboxed() const { return !no_sandbox && call->escape() != permission::Escape::whole; }
  /// Whether it might change a file.
  bool may_change_files() const;
  bool runs(std::string_view program) const;

  /// What the user would be shown, less what only a running turn knows.
  protocol::ApprovalRequested approval_request() const;

  static Task<Result<CallPlan>> make(const tools::Tool& tool, Json arguments, const Workspace& workspace,
                                     const Scope& scope);
};

}  // namespace subagentd
