#pragma once

#include <map>
#include <set>
#include <string>

#include "platform/fd.hpp"

namespace subagentd {

/// Tells which of many folders have gained or lost an entry, in a time that does not grow with their number.
/// The first few, and any for which the kernel has no watch to spare, are looked at each time instead. It blocks.
class FolderChanges {
 public:
  FolderChanges() = default;
  FolderChanges(const FolderChanges&) = delete;
  FolderChanges& operator=(const FolderChanges&) = delete;
  ~FolderChanges();

  /// Call it before each listing of the folder. Gives its inode, by which to tell if it is still the same one.
  std::uint64_t follow(const std::string& folder);
  void forget(const std::string& folder);

  /// Those that may have changed, or been moved or removed, since they were last followed.
  std::set<std::string> take();

 private:
  bool watch(const std::string& folder);
  void read_events(std::set<std::string>& changed);

  Fd events_;
  std::map<std::string, int> watch_of_;
  std::map<int, std::string> folder_of_;
  std::map<std::string, std::int64_t> changed_ns_;  ///< Of those with no watch.
};

}  // namespace subagentd
