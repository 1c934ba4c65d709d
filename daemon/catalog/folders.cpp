#include "catalog/folders.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

enum class Base : std::uint8_t { workspace, home, config };

struct Place {
  Base base;
  Dialect dialect;
  std::string_view folder;
  /// Subfolders, with spaces between.
  std::string_view agents;
  std::string_view prompts;
  std::string_view skills;
};

constexpr auto places = std::to_array<Place>({
    {Base::workspace, Dialect::ours, ".subagentd", "agents", "prompts", "skills"},
    {Base::workspace, Dialect::ours, ".agents", "", "", "skills"},
    {Base::workspace, Dialect::codearts, ".codeartsdoer", "agents", "", "skills"},
    {Base::workspace, Dialect::vscode, ".github", "agents chatmodes", "prompts", "skills"},
    {Base::workspace, Dialect::verdent, ".verdent", "subagents", "", "skills"},
    {Base::workspace, Dialect::claude, ".claude", "agents", "commands", "skills"},
    {Base::workspace, Dialect::opencode, ".opencode", "agents agent", "", "skills skill"},
    {Base::workspace, Dialect::gemini, ".gemini", "agents", "", "skills"},
    {Base::workspace, Dialect::cursor, ".cursor", "agents", "", "skills"},

    {Base::config, Dialect::ours, "subagentd", "agents", "prompts", "skills"},
    {Base::home, Dialect::ours, ".agents", "", "", "skills"},
    {Base::home, Dialect::codearts, ".codeartsdoer", "agents", "", "skills"},
    {Base::config, Dialect::vscode, "Code/User", "prompts", "prompts", ""},
    {Base::config, Dialect::vscode, "Code - Insiders/User", "prompts", "prompts", ""},
    {Base::home, Dialect::vscode, ".vscode-server/data/User", "prompts", "prompts", ""},
    {Base::home, Dialect::vscode, ".copilot", "agents", "", "skills"},
    {Base::home, Dialect::verdent, ".verdent", "subagents", "", "skills"},
    {Base::home, Dialect::claude, ".claude", "agents", "commands", "skills"},
    {Base::config, Dialect::opencode, "opencode", "agents agent", "", "skills skill"},
    {Base::home, Dialect::gemini, ".gemini", "agents", "", "skills"},
    {Base::home, Dialect::cursor, ".cursor", "agents", "", "skills"},
});

/// Files that are kept beside agents, for people or for other purposes.
constexpr auto note_names =
    names("readme", "index", "changelog", "license", "contributing", "agents", "claude", "skill");

protocol::AgentScope scope_of(const Place& place) {
  return place.base == Base::workspace ? protocol::AgentScope::project : protocol::AgentScope::user;
}

bool remove_ending(std::string_view& name, std::string_view ending) {
  const bool found =
      name.size() > ending.size() && text::same_ignoring_case(name.substr(name.size() - ending.size()), ending);
  if (found) name.remove_suffix(ending.size());
  return found;
}

bool is_note(std::string_view stem) {
  if (text::lower(stem.substr(0, stem.find('.'))) == "readme") return true;
  const bool is_capitals = std::ranges::none_of(stem, [](unsigned char byte) { return std::islower(byte) != 0; });
  return is_capitals && is_among(note_names, text::lower(stem));
}

}  // namespace

std::optional<std::string> Folder::default_name(std::string_view relative) const {
  if (!remove_ending(relative, ".md")) return std::nullopt;
  if (holds == FileKind::skill) {
    return remove_ending(relative, "/skill") ? std::optional<std::string>(files::name_of(relative)) : std::nullopt;
  }
  const bool is_agent = remove_ending(relative, ".agent") || remove_ending(relative, ".chatmode");
  const bool is_prompt = !is_agent && remove_ending(relative, ".prompt");
  const auto stem = files::name_of(relative);
  if (!is_agent && !is_prompt && is_note(stem)) return std::nullopt;
  // VS Code's `prompts` folders hold several kinds of file, told apart by their endings.
  const bool needs_ending = dialect == Dialect::vscode && path.ends_with("/prompts");
  if (needs_ending && !(holds == FileKind::agent ? is_agent : is_prompt)) return std::nullopt;
  if (dialect == Dialect::gemini && stem.starts_with('_')) return std::nullopt;
  return std::string(dialect == Dialect::opencode ? relative : stem);
}

std::vector<Folder> definition_folders(const Environment& env, std::string_view workspace) {
  const auto home = locations::home(env);
  const std::string config(files::folder_of(locations::config_folder(env)));
  const std::array<std::string_view, 3> bases{workspace, home, config};

  std::vector<Folder> folders;
  for (const auto& place : places) {
    const auto parent = files::join(bases.at(static_cast<std::size_t>(place.base)), place.folder);
    const auto add = [&](FileKind kind, std::string_view subfolders) {
      while (!subfolders.empty()) {
        Folder folder{files::join(parent, text::take_until(subfolders, ' ')), kind, place.dialect, scope_of(place)};
        // Where the workspace is the home folder, what is there is the user's own.
        std::erase_if(folders, [&](const Folder& other) { return other.holds == kind && other.path == folder.path; });
        folders.push_back(std::move(folder));
      }
    };
    add(FileKind::agent, place.agents);
    add(FileKind::prompt, place.prompts);
    add(FileKind::skill, place.skills);
  }
  return folders;
}

std::optional<Folder> agent_folder_of(std::string_view path) {
  for (const auto& place : places) {
    for (auto subfolders = place.agents; !subfolders.empty();) {
      const auto part = fmt::format("/{}/{}/", place.folder, text::take_until(subfolders, ' '));
      const auto at = path.rfind(part);
      if (at == std::string_view::npos) continue;
      return Folder{std::string(path.substr(0, at + part.size() - 1)), FileKind::agent, place.dialect, scope_of(place)};
    }
  }
  return std::nullopt;
}

}  // namespace subagentd::catalog
