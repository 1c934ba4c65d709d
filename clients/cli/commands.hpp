#pragma once

#include "cli/cli.hpp"
#include "protocol/messages/agent_methods.hpp"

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
  protocol::Budget budget;
};

struct ChatOptions : RunOptions {
  bool latest = false;
};

struct AgentOptions {
  std::string name;
  std::string description;
  std::string prompt;
  std::string tools;
  std::string model;
  std::optional<protocol::AgentMode> mode;
  std::string file;
  bool user = false;
};

struct TrustOptions {
  bool yes = false;
  bool list = false;
  bool revoke = false;
};

struct ExplainOptions {
  std::string tool;
  std::string input;
  std::optional<std::string> agent;
  std::optional<protocol::Mode> mode;
};

struct ChangeOptions {
  std::optional<std::string> session;
  std::vector<std::string> paths;
  bool redo = false;
};

enum class Speaking : std::uint8_t { native, acp };

Outcome run_prompt(Host& host, const CommonOptions& common, const RunOptions& options);
Outcome open_chat(Host& host, const CommonOptions& common, const ChatOptions& options);
Outcome relay(Host& host, const CommonOptions& common, Speaking speaking);
Outcome call_method(Host& host, const CommonOptions& common, const std::string& method, std::string params);
Outcome show_diff(Host& host, const CommonOptions& common, const ChangeOptions& options);
Outcome undo_changes(Host& host, const CommonOptions& common, const ChangeOptions& options);
Outcome cancel_session(Host& host, const CommonOptions& common, const ChangeOptions& options);

Outcome list_agents(Host& host, const CommonOptions& common);
Outcome show_agent(Host& host, const CommonOptions& common, const AgentOptions& options);
Outcome check_agents(Host& host, const CommonOptions& common);
Outcome create_agent(Host& host, const CommonOptions& common, AgentOptions options);
Outcome import_agent(Host& host, const CommonOptions& common, const AgentOptions& options);

Outcome trust_workspace(Host& host, const CommonOptions& common, const TrustOptions& options);
Outcome explain_call(Host& host, const CommonOptions& common, const ExplainOptions& options);
Outcome list_mcp_servers(Host& host, const CommonOptions& common);

Outcome show_status(Host& host, const CommonOptions& common);
Outcome watch_daemon(Host& host, const CommonOptions& common);
Outcome stop_daemon(Host& host);

}  // namespace subagentd::cli
