#pragma once

#include "config/settings.hpp"
#include "model/client.hpp"
#include "model/directory.hpp"
#include "protocol/messages/setup_methods.hpp"

/// What `doctor` tries. Each thing is used as an agent would use it, and not just looked for.
namespace subagentd::setup {

protocol::Check check_agent_files(std::span<const protocol::Diagnostic> diagnostics);

/// ripgrep, shfmt and git.
Task<std::vector<protocol::Check>> check_programs(std::string workspace, Environment env);

Task<protocol::Check> check_sandbox(SandboxSettings settings);

struct ModelTrial {
  ModelDirectory& directory;
  ModelClient& client;
  Settings& settings;
  const Environment& env;
  std::string model;  ///< Empty for the default.
};

/// Asks the model to call a tool. It is never failed over from, which would hide its fault.
Task<protocol::Check> check_model(const ModelTrial& trial, std::stop_token stop);

}  // namespace subagentd::setup
