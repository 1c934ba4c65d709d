#pragma once

#include "base/ids.hpp"
#include "engine/unsaved_files.hpp"
#include "mcp/pool.hpp"
#include "model/client.hpp"
#include "model/directory.hpp"
#include "platform/files.hpp"
#include "store/store.hpp"

namespace subagentd {

/// What is kept beside the store.
struct DataFolder {
  std::string root;

  /// Output that was too long to show.
  std::string output() const { return files::join(root, "output"); }
  std::string output_of(std::string_view tree_id) const { return files::join(output(), tree_id); }
  std::string worktrees_of(std::string_view tree_id) const { return fmt::format("{}/worktrees/{}", root, tree_id); }
  std::string knowledge() const { return files::join(root, "knowledge"); }
  std::string snapshots() const { return files::join(root, "snapshots"); }
  std::string snapshots_of(std::string_view workspace) const {
    return fmt::format("{}/{:016x}", snapshots(), stable_hash(workspace));
  }
  std::string cache_of(std::string_view workspace) const {
    return fmt::format("{}/caches/{:016x}", root, stable_hash(workspace));
  }
};

/// What all the turns of a process share.
struct Services {
  Services(Store& the_store, std::string data_folder) : store(the_store), data{std::move(data_folder)} {}

  Store& store;
  DataFolder data;
  HttpClient http;
  ModelClient models{http};
  ModelDirectory directory{http};
  UnsavedFiles unsaved;
  mcp::Pool mcp{http};
};

}  // namespace subagentd
