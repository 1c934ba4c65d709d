#include "catalog/tool_names.hpp"

#include <algorithm>

#include "config/rules_yaml.hpp"
#include "config/typed_text.hpp"
#include "permission/rules.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using Tools = std::vector<std::string>;
constexpr auto npos = std::string_view::npos;

/// Ours, then the vendors' names for them. Letter case, hyphens and underscores do not count.
constexpr auto table = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"read", "read NotebookRead read/readFile search/readFile readFile view read_many_files file_read"},
    {"write", "write edit/createFile edit/createDirectory createFile createDirectory write_file file_write"},
    {"edit",
     "edit MultiEdit NotebookEdit edit/editNotebook editNotebook replace_string_in_file "
     "multi_replace_string_in_file insert_edit_into_file str_replace patch apply_patch replace file_edit"},
    {"write edit", "edit/editFiles editFiles edit/*"},
    {"bash",
     "bash PowerShell shell execute execute/* runCommands runInTerminal execute/runInTerminal "
     "runCommands/runInTerminal terminal terminalCommand run_shell_command"},
    {"glob", "glob findTestFiles search/fileSearch fileSearch"},
    {"grep",
     "grep usages search/usages search/textSearch textSearch grep_search search_file_content grep_content "
     "grep_file"},
    {"list", "list LS search/listDirectory listDirectory list_dir"},
    {"read glob grep list", "search search/* codebase search/codebase semantic_search"},
    {"read", "read/*"},
    {"task", "task agent agent/* agent/runSubagent runSubagent custom-agent"},
    {"webfetch", "webfetch fetch web/fetch fetch_webpage"},
    {"websearch", "websearch google_web_search"},
    {"webfetch websearch", "web web/*"},
    {"question", "question AskUserQuestion vscode vscode/* vscode/askQuestions askQuestions ask_user"},
    {"todo", "todo todos TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate write_todos manage_todo_list"},
    {"skill", "skill activate_skill"},
    {"knowledge", "knowledge"},
    // An editor's state, readers of a terminal, and tools that are narrower than a shell or a write.
    {"",
     "githubRepo problems testFailure changes extensions openSimpleBrowser vscodeAPI searchResults browser lsp "
     "ReadLints terminalLastCommand terminalSelection getTerminalOutput BashOutput KillShell KillBash runTests "
     "runTasks new runNotebooks think codesearch doom_loop external_directory ExitPlanMode EnterPlanMode "
     "SlashCommand TaskOutput TaskStop SendMessage save_memory deleteFile"},
});

/// VS Code's own groups of tools. Any other word before a slash is an MCP server.
constexpr auto tool_sets =
    names("read", "edit", "search", "execute", "web", "vscode", "agent", "browser", "runcommands", "runtasks", "new");
constexpr auto bare_servers = names("github", "playwright", "context7");

Tools words_of(std::string_view words) {
  Tools all;
  while (!words.empty()) all.emplace_back(text::take_until(words, ' '));
  return all;
}

const auto& known_names() {
  static const auto by_folded_name = [] {
    std::map<std::string, Tools> all;
    for (const auto& [ours, theirs] : table) {
      for (const auto& name : words_of(theirs)) all.emplace(folded_name(name), words_of(ours));
    }
    return all;
  }();
  return by_folded_name;
}

/// In `server_tool`, any underscore may be the one between the two.
std::string from_underscores(std::string_view name, Intent intent) {
  if (intent == Intent::deny) return "mcp__" + text::replace_all(name, "_", "*");
  const auto split = name.ends_with("_*") ? name.size() - 2 : name.find('_');
  if (split == npos) return fmt::format("mcp__{}", name);
  return fmt::format("mcp__{}__{}", name.substr(0, split), name.substr(split + 1));
}

Tools matching(std::string_view wildcard, Intent intent) {
  Tools tools{from_underscores(wildcard, intent)};
  for (const auto tool : permission::built_in_tools) {
    if (permission::wildcard_match(text::lower(wildcard), tool)) tools.emplace_back(tool);
  }
  return tools;
}

std::optional<Tools> mcp_tools_named(std::string_view name, Dialect dialect, Intent intent) {
  if (auto ours = mcp_rule_name(name)) return Tools{std::move(*ours)};
  if (const auto slash = name.rfind('/'); slash != npos) {
    if (std::ranges::count(tool_sets, text::lower(name.substr(0, slash))) > 0) return Tools();
    return Tools{fmt::format("mcp__{}__{}", name.substr(0, slash), name.substr(slash + 1))};
  }
  if (name.starts_with("mcp_")) return Tools{from_underscores(name.substr(4), intent)};
  if (name.find('*') != npos) return matching(name, intent);
  const bool joins_with_underscores = dialect == Dialect::opencode || dialect == Dialect::codearts;
  if (joins_with_underscores && name.find('_') != npos) return Tools{from_underscores(name, intent)};
  if (dialect == Dialect::vscode && (name.find('.') != npos || std::ranges::count(bare_servers, name) > 0)) {
    return Tools{fmt::format("mcp__{}__*", name)};
  }
  return std::nullopt;
}

}  // namespace

bool is_garbled(std::string_view name) {
  return name.find_first_of(" \t\n:;[]{}()\"'") != npos || !text::is_ascii(name);
}

std::optional<Tools> tools_named(std::string_view name, Dialect dialect, Intent intent) {
  if (name == "*") return Tools{"*"};
  const auto folded = folded_name(name);
  if (dialect == Dialect::vscode && folded == "edit") return Tools{"write", "edit"};
  if (const auto found = known_names().find(folded); found != known_names().end()) return found->second;
  // Only the name of one of VS Code's servers may hold spaces.
  if (is_garbled(name.substr(name.rfind('/') + 1))) return std::nullopt;
  return mcp_tools_named(name, dialect, intent);
}

}  // namespace subagentd::catalog
