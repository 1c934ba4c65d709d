#include "workspace/index_copy.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <map>
#include <mutex>
#include <set>

#include "base/ids.hpp"
#include "platform/files.hpp"
#include "workspace/libgit2.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_index_bytes = 256 << 20;
constexpr std::size_t max_remembered = 256;

/// Says whether it changed the index.
bool mark(const std::string& file, const std::string& workspace, const std::vector<std::string>& paths) {
  start_libgit2();
  git_index* opened = nullptr;
  if (git_index_open(&opened, file.c_str()) != 0) return false;
  const std::unique_ptr<git_index, ReleaseWith<git_index_free>> index(opened);
  const std::set<std::string_view> wanted(paths.begin(), paths.end());
  bool changed = false;
  for (std::size_t position = 0; position < git_index_entrycount(opened); ++position) {
    auto entry = *git_index_get_byindex(opened, position);
    const auto path = files::join(workspace, entry.path);
    std::string_view above = path;
    while (above.size() > workspace.size() && !wanted.contains(above)) above = files::folder_of(above);
    if (above.size() <= workspace.size()) continue;
    entry.flags |= GIT_INDEX_ENTRY_VALID;
    changed |= git_index_add(opened, &entry) == 0;
  }
  return changed && git_index_write(opened) == 0;
}

/// Git looks again at files that are as new as the index, so the copy must be no newer.
bool keep_time(const std::string& index, const std::string& copy) {
  struct stat info = {};
  if (stat(index.c_str(), &info) != 0) return false;
  const std::array times{info.st_atim, info.st_mtim};
  return utimensat(AT_FDCWD, copy.c_str(), times.data(), 0) == 0;
}

bool make_copy(const std::string& index, const std::string& workspace, const std::vector<std::string>& paths,
               const std::string& copy) {
  const auto draft = fmt::format("{}.{}", copy, getpid());
  const auto content = files::read(index, max_index_bytes);
  const auto file = files::open_private(draft);
  const bool made = content && file && files::write_all(*file, *content) && mark(draft, workspace, paths) &&
                    keep_time(index, draft) && rename(draft.c_str(), copy.c_str()) == 0;
  if (!made) unlink(draft.c_str());
  return made;
}

}  // namespace

std::optional<std::string> index_assuming_unchanged(const std::string& index, const std::string& workspace,
                                                    const std::vector<std::string>& paths, const std::string& folder) {
  struct Known {
    files::Stamp of_index;
    std::uint64_t of_paths = 0;
    bool has_copy = false;
  };
  static std::mutex mutex;
  static std::map<std::string, Known> known;

  const auto status = files::status(index);
  if (paths.empty() || status.kind != files::Kind::file) return std::nullopt;
  const auto of_paths = stable_hash(fmt::to_string(fmt::join(paths, "\n")));
  const auto copy = files::join(folder, fmt::format("index-{:x}", stable_hash(index)));
  const std::scoped_lock lock(mutex);
  if (known.size() >= max_remembered) known.clear();
  auto& last = known[copy];
  const bool is_lost = last.has_copy && files::status(copy).kind != files::Kind::file;
  if (last.of_index != status.stamp || last.of_paths != of_paths || is_lost) {
    last = {status.stamp, of_paths, make_copy(index, workspace, paths, copy)};
  }
  return last.has_copy ? std::optional(copy) : std::nullopt;
}

}  // namespace subagentd
