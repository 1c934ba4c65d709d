#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/task.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {

/// The files that have unsaved changes in any editor. To change one on disk would leave the user with two versions, and
/// one of them lost at the next save. Use it on the loop.
class UnsavedFiles {
 public:
  /// One editor's share of them, which ends with it.
  class Editor {
   public:
    explicit Editor(UnsavedFiles& all) : all_(all) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() { all_.by_editor_.erase(this); }

    Task<Result<void>> replace(std::vector<std::string> paths);

   private:
    UnsavedFiles& all_;
    std::size_t reports_ = 0;
  };

  bool contains(const std::string& resolved_path) const;
  std::vector<std::string> within(std::string_view folder) const;

  /// The failure tells a model what to do instead.
  Result<void> check_change(const Place& place) const;
  /// For a model that is shown such a file.
  static constexpr std::string_view caveat =
      "\n[This is the saved version. The user has unsaved changes to it in their editor.]";

 private:
  std::map<const Editor*, std::set<std::string>> by_editor_;
};

}  // namespace subagentd
