#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocol/error.hpp"

namespace subagentd {

/// A full-text index of some files and folders, in a database of its own. It is only a cache of them: each search
/// first brings it up to date.
struct KnowledgeBase {
  static constexpr std::size_t max_files = 50'000;
  static constexpr std::size_t max_file_bytes = 8 << 20;

  struct Passage {
    std::string path;
    std::int64_t line = 1;
    std::string text;
  };

  std::string index_folder;
  std::vector<std::string> sources;  ///< Absolute and resolved. Links below them are not followed.
  std::function<bool(const std::string& path)> may_read;

  /// The best first. Blocks.
  Result<std::vector<Passage>> search(std::string_view query, std::int64_t limit) const;
};

}  // namespace subagentd
