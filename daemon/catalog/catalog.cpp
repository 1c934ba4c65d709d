#include "catalog/catalog.hpp"

#include <chrono>
#include <list>
#include <mutex>
#include <variant>

#include "catalog/agent_file.hpp"
#include "catalog/built_in.hpp"
#include "catalog/prompt_file.hpp"
#include "catalog/skill_file.hpp"
#include "platform/locations.hpp"

namespace subagentd {
namespace {

using catalog::FileKind;
using catalog::Folder;
using catalog::FoundFile;
using catalog::Reading;
using catalog::Source;

using AnyReading = std::variant<Reading<Agent>, Reading<PromptFile>, Reading<Skill>>;

/// A catalogue, with what it was made from.
struct Snapshot {
  std::vector<Folder> folders;
  catalog::Survey survey;
  /// One for each file of the survey. Null where the next load must read the file again, whatever its stamp.
  std::vector<std::shared_ptr<const AnyReading>> readings;
  std::shared_ptr<const Catalog> catalog;
};

/// The latest snapshots of the few workspaces that were used last.
class RecentSnapshots {
 public:
  std::shared_ptr<const Snapshot> find(const std::vector<Folder>& folders) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(snapshots_, folders, &Snapshot::folders);
    if (found == snapshots_.end()) return nullptr;
    snapshots_.splice(snapshots_.begin(), snapshots_, found);
    return *found;
  }

  void keep(std::shared_ptr<const Snapshot> snapshot) {
    const std::scoped_lock lock(mutex_);
    snapshots_.remove_if([&](const auto& old) { return old->folders == snapshot->folders; });
    snapshots_.push_front(std::move(snapshot));
    if (snapshots_.size() > most) snapshots_.pop_back();
  }

 private:
  static constexpr std::size_t most = 16;

  std::mutex mutex_;
  std::list<std::shared_ptr<const Snapshot>> snapshots_;
};

/// File times move in ticks, so a file that was saved just now could be saved again with the same stamp.
bool is_settled(const files::Stamp& stamp) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds modified(stamp.modified_ns);
  const auto tick = modified % 1s == 0s ? 2000ms : 20ms;
  return std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() - modified) > tick;
}

template <class Definition>
AnyReading read_with(Reading<Definition> (*reader)(std::string, const Source&), Result<std::string> bytes,
                     const Source& source) {
  if (bytes) return reader(std::move(*bytes), source);
  return Reading<Definition>{
      source.default_name, nullptr, {{source.path, 1, protocol::Severity::error, bytes.error().message}}};
}

AnyReading read_any(FileKind kind, Result<std::string> bytes, const Source& source) {
  if (kind == FileKind::agent) return read_with(catalog::read_agent_file, std::move(bytes), source);
  if (kind == FileKind::prompt) return read_with(catalog::read_prompt_file, std::move(bytes), source);
  return read_with(catalog::read_skill_file, std::move(bytes), source);
}

const std::vector<Reading<Agent>>& built_in_agents() {
  static const auto readings = [] {
    std::vector<Reading<Agent>> all;
    for (const auto& [name, content] : built_in_agent_files()) {
      all.push_back(catalog::read_agent_file(std::string(content),
                                             {std::string(name), std::string(name.substr(0, name.rfind('.')))}));
    }
    return all;
  }();
  return readings;
}

}  // namespace

/// Fills in a snapshot that has its folders and its survey.
class CatalogBuilder {
 public:
  CatalogBuilder(Snapshot& snapshot, std::string_view workspace, std::string home)
      : snapshot_(snapshot), workspace_(workspace), home_(std::move(home)) {}

  void build(const Snapshot* previous) {
    catalog_.diagnostics_ = snapshot_.survey.diagnostics;
    std::unordered_map<std::string_view, std::size_t> known;
    for (std::size_t index = 0; previous != nullptr && index < previous->readings.size(); ++index) {
      if (previous->readings[index]) known.emplace(previous->survey.files[index].path, index);
    }
    for (const auto& file : snapshot_.survey.files) {
      const auto old = known.find(file.path);
      if (previous != nullptr && old != known.end() && previous->survey.files[old->second] == file) {
        shelve(*snapshot_.readings.emplace_back(previous->readings[old->second]), file.path);
      } else {
        read(file);
      }
    }
    for (const auto& agent : built_in_agents()) catalog_.agents_.add(agent, {}, catalog_.diagnostics_);
    catalog_.agents_.sort();
    catalog_.prompts_.sort();
    catalog_.skills_.sort();
    snapshot_.catalog = std::make_shared<const Catalog>(std::move(catalog_));
  }

 private:
  void read(const FoundFile& file) {
    const auto& folder = snapshot_.folders[file.folder];
    const auto base = folder.scope == protocol::AgentScope::project ? workspace_ : files::folder_of(file.path);
    const Source source{file.path, file.default_name, folder.dialect, folder.scope, std::string(base), home_};
    const bool is_stable = is_settled(file.stamp);
    auto bytes = file.obstacle.empty() ? files::read(file.path, catalog::max_agent_file_bytes)
                                       : failure(ErrorCode::denied, "{}", file.obstacle);
    // Being made readable does not change a file's stamp.
    const bool may_keep = is_stable && (bytes || bytes.error().code != ErrorCode::io_failed);
    const auto reading = std::make_shared<const AnyReading>(read_any(folder.holds, std::move(bytes), source));
    snapshot_.readings.push_back(may_keep ? reading : nullptr);
    shelve(*reading, file.path);
  }

  void shelve(const AnyReading& reading, std::string_view path) {
    auto& diagnostics = catalog_.diagnostics_;
    if (const auto* agent = std::get_if<Reading<Agent>>(&reading)) catalog_.agents_.add(*agent, path, diagnostics);
    if (const auto* prompt = std::get_if<Reading<PromptFile>>(&reading))
      catalog_.prompts_.add(*prompt, path, diagnostics);
    if (const auto* skill = std::get_if<Reading<Skill>>(&reading)) catalog_.skills_.add(*skill, path, diagnostics);
  }

  Snapshot& snapshot_;
  std::string_view workspace_;
  std::string home_;
  Catalog catalog_;
};

std::shared_ptr<const Catalog> Catalog::load(const Environment& env, std::string_view workspace,
                                             const LinkJudge& may_follow) {
  static RecentSnapshots recent;
  const auto snapshot = std::make_shared<Snapshot>();
  snapshot->folders = catalog::definition_folders(env, workspace);
  snapshot->survey = catalog::survey(snapshot->folders, workspace, may_follow);
  const auto previous = recent.find(snapshot->folders);
  if (previous && previous->survey == snapshot->survey && std::ranges::count(previous->readings, nullptr) == 0) {
    return previous->catalog;
  }
  CatalogBuilder(*snapshot, workspace, locations::home(env)).build(previous.get());
  recent.keep(snapshot);
  return snapshot->catalog;
}

protocol::ListAgents::Reply Catalog::describe() const {
  protocol::ListAgents::Reply reply{.diagnostics = diagnostics_};
  for (const auto& agent : agents()) reply.agents.push_back(subagentd::describe(*agent));
  return reply;
}

protocol::AgentInfo describe(const Agent& agent) {
  protocol::AgentInfo info{agent.name, agent.description, agent.dialect, agent.scope, agent.path, agent.mode};
  info.user_invocable = agent.user_invocable;
  info.model_invocable = agent.model_invocable && agent.mode != protocol::AgentMode::primary;
  for (const auto tool : permission::built_in_tools) info.tools.emplace(tool, agent.tools.access_to(tool));
  if (agent.permission_mode == protocol::Mode::read_only) {
    info.tools["write"] = info.tools["edit"] = permission::Access::deny;
  }
  return info;
}

}  // namespace subagentd
