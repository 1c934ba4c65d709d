#pragma once

#include "catalog/catalog.hpp"
#include "config/rule_files.hpp"
#include "config/settings.hpp"
#include "engine/session.hpp"
#include "store/store.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

struct AttachedServer;

/// What a prompted turn shares with all that it delegates: the workspace's settings, agents and trust as they were
/// when it began. They are read again for each, so changes need no restart.
struct Scope {
  /// What of an agent's file counts. All of it, unless the file is a project's.
  struct Standing {
    bool grants_count = true;
    bool models_count = true;
    std::vector<std::string> knowledge;  ///< Resolved.
    /// Until the user trusts it to replace their own agent of that name, it keeps that one's bounds.
    std::optional<permission::Rules> narrowed_tools;
    std::optional<protocol::Mode> ceiling;
    std::optional<permission::Rules> linked_tools;  ///< If any of its rules is written through a link.
    std::vector<McpDefinition> mcp_servers;

    bool is_whole() const {
      return grants_count && models_count && knowledge.empty() && !narrowed_tools && !linked_tools &&
             mcp_servers.empty();
    }
  };

  Environment env;
  Environment command_env;  ///< The same, less the providers' keys.
  Workspace workspace;
  Trust trust;
  Settings settings;
  std::shared_ptr<const Catalog> catalog;
  RuleFiles rule_files;
  std::map<const Agent*, Standing> standings;  ///< Only where it is not the default.
  std::vector<std::string> private_paths;      ///< Every agent's knowledge, also of one that another has replaced.
  std::vector<std::string> guarded_folders;    ///< Where the protected folders really are, links resolved.
  std::set<const PromptFile*> prompts_with_untrusted_models;
  std::map<const PromptFile*, permission::Rules> linked_prompt_tools;  ///< As in a Standing.
  std::set<std::string> remembered;  ///< The approvals that hold for the whole workspace.

  protocol::OnAsk on_ask = protocol::OnAsk::wait;
  const Session* prompted = nullptr;
  const PromptFile* prompt_file = nullptr;        ///< If the prompt was /name.
  std::optional<permission::Rules> prompt_tools;  ///< If that sets tools: the prompted session's, for this turn.
  std::int64_t sessions_started = 0;
  bool tried_snapshot = false;
  bool told_of_no_sandbox = false;
  std::map<std::string, std::vector<RuleFile>> nested_rule_files;  ///< By folder, as tools reach them.
  std::vector<McpDefinition> editor_servers;
  std::map<const McpDefinition*, std::shared_ptr<AttachedServer>> attached;  ///< As turns need them.

  static Task<Result<std::shared_ptr<Scope>>> load(Store& store, Environment env, std::string workspace);

  const Standing& standing_of(const Agent& agent) const;

  const permission::Rules& tools_of(const Agent& agent) const;
  protocol::Mode ceiling_of(const Agent& agent) const;

  /// Without regard to case. `explore` also answers to Explorer.
  Result<const Agent*> find_agent(std::string_view name) const;
  /// The same, unless it is only for other agents to call.
  Result<const Agent*> find_users_choice(std::string_view name) const;
};

}  // namespace subagentd
