#pragma once

#include "cli/cli.hpp"

/// Each command, with its arguments parsed. A failure is printed by the caller, and exits with 1.
namespace subagentd::cli {

enum class ExitCode : std::uint8_t { success = 0, failure = 1, bad_usage = 2, denied_without_terminal = 3 };

using Outcome = Result<ExitCode>;

struct CommonOptions {
  bool standalone = false;
  bool json = false;
  std::string workspace = ".";

  Target target() const { return standalone ? Target::standalone : Target::daemon; }
};

struct RunOptions {
  std::vector<std::string> prompt;
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<protocol::Mode> mode;
  std::optional<std::string> session;
};

struct SessionsOptions {
  bool all_workspaces = false;
  std::int64_t limit = 20;
};

enum class Speaking : std::uint8_t { native, acp };

Outcome run_prompt(Host& host, const CommonOptions& common, const RunOptions& options);
Outcome relay(Host& host, const CommonOptions& common, Speaking speaking);
Outcome call_method(Host& host, const CommonOptions& common, const std::string& method, std::string params);
Outcome list_sessions(Host& host, const CommonOptions& common, const SessionsOptions& options);
Outcome show_status(Host& host, const CommonOptions& common);
Outcome stop_daemon(Host& host);

}  // namespace subagentd::cli
