#include "tools/sandbox/survey.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "permission/sensitive_paths.hpp"
#include "platform/files.hpp"
#include "platform/folder_changes.hpp"
#include "workspace/workspace.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_folders = 500'000;
constexpr std::size_t max_findings = 1000;  // bubblewrap takes 9,000 arguments, and time by the square of the mounts.
constexpr std::size_t kept_surveys = 16;

/// Packages ship their authors' .vscode and the like. No program looks there, and they must stay removable.
bool is_installed_package(std::string_view path) {
  return path.find("node_modules/") != std::string_view::npos || path.find("site-packages/") != std::string_view::npos;
}

class Survey {
 public:
  explicit Survey(const std::string& root) : workspace_(root) {}

  Result<Findings> refresh(const permission::ReadFilter& filter) {
    const std::scoped_lock lock(mutex_);
    auto pending = changes_.take();
    if (folders_.try_emplace(workspace_.root()).second) pending.insert(workspace_.root());
    // A folder sorts before what it holds, so one that has gone is forgotten before its turn comes.
    while (!pending.empty() && folders_.size() <= max_folders) {
      const auto path = std::move(pending.extract(pending.begin()).value());
      if (folders_.contains(path)) list(path, filter, pending);
    }
    if (folders_.size() > max_folders) {
      forget(workspace_.root());
      return failure(ErrorCode::too_large, "The workspace has over {} folders.", max_folders);
    }
    const auto root = found_.find(workspace_.root());
    if (root != found_.end() && root->second.refused == std::vector{workspace_.root()}) {
      return failure(ErrorCode::io_failed, "The workspace cannot be listed.");
    }
    return findings();
  }

 private:
  struct Folder {
    std::uint64_t inode = 0;
    std::set<std::string> subfolders;
  };

  void list(const std::string& path, const permission::ReadFilter& filter, std::set<std::string>& pending) {
    auto& folder = folders_.at(path);
    const auto inode = changes_.follow(path);
    const bool is_same_folder = std::exchange(folder.inode, inode) == inode;
    const auto entries = files::list(path, SIZE_MAX);
    Findings found;
    std::set<std::string> subfolders;
    if (entries && access(path.c_str(), X_OK) == 0) {
      found = judge(path, *entries, filter, subfolders);
    } else {
      found.refused = {path};
    }

    for (const auto& old : folder.subfolders) {
      if (!is_same_folder || !subfolders.contains(old)) forget(old);
    }
    for (const auto& subfolder : subfolders) {
      if (folders_.try_emplace(subfolder).second) pending.insert(subfolder);
    }
    folder.subfolders = std::move(subfolders);
    found_.erase(path);
    if (!found.refused.empty() || !found.protected_paths.empty()) found_.emplace(path, std::move(found));
  }

  Findings judge(const std::string& folder, const std::vector<files::Entry>& entries,
                 const permission::ReadFilter& filter, std::set<std::string>& subfolders) const {
    const bool is_root = folder == workspace_.root();
    const bool may_protect = is_root || !permission::is_protected(workspace_.show(folder));
    Findings found;
    for (const auto& [name, kind] : entries) {
      auto path = files::join(folder, name);
      const auto shown = workspace_.show(path);
      if (may_protect && permission::is_protected(shown) && !is_installed_package(shown)) {
        found.protected_paths.push_back(path);
      }
      if (kind == files::Kind::folder) {
        if (name != ".git") subfolders.insert(std::move(path));
      } else if (!filter.allows(shown) || (kind == files::Kind::special && is_socket(path))) {
        found.refused.push_back(std::move(path));
      }
    }
    // One mount does for a folder in which a file of any name would be refused.
    if (!is_root && !entries.empty() && found.refused.size() == entries.size() &&
        !filter.allows(files::join(workspace_.show(folder), "\x01"))) {
      found.refused = {folder};
    }
    return found;
  }

  static bool is_socket(const std::string& path) {
    struct stat info = {};
    return lstat(path.c_str(), &info) == 0 && S_ISSOCK(info.st_mode);
  }

  void forget(const std::string& path) {
    const auto folder = folders_.extract(path);
    if (!folder) return;
    for (const auto& subfolder : folder.mapped().subfolders) forget(subfolder);
    changes_.forget(path);
    found_.erase(path);
  }

  Result<Findings> findings() const {
    Findings all;
    for (const auto& [folder, found] : found_) {
      std::ranges::copy(found.refused, std::back_inserter(all.refused));
      std::ranges::copy(found.protected_paths, std::back_inserter(all.protected_paths));
    }
    if (all.refused.size() + all.protected_paths.size() <= max_findings) return all;
    return failure(ErrorCode::too_large, "The workspace has over {} paths to hide or protect.", max_findings);
  }

  Workspace workspace_;
  std::mutex mutex_;
  FolderChanges changes_;
  std::map<std::string, Folder> folders_;
  std::map<std::string, Findings> found_;
};

std::shared_ptr<Survey> recent_survey(const std::string& workspace, const std::string& filter) {
  using Kept = std::pair<std::string, std::shared_ptr<Survey>>;
  static std::mutex mutex;
  static std::list<Kept> recent;
  const auto key = workspace + '\0' + filter;
  const std::scoped_lock lock(mutex);
  if (const auto found = std::ranges::find(recent, key, &Kept::first); found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    recent.emplace_front(key, std::make_shared<Survey>(workspace));
    if (recent.size() > kept_surveys) recent.pop_back();
  }
  return recent.front().second;
}

}  // namespace

Result<Findings> survey(const std::string& workspace, const permission::ReadFilter& filter) {
  return recent_survey(workspace, filter.identity)->refresh(filter);
}

}  // namespace subagentd::tools
