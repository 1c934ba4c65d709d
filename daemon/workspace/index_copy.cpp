#include "workspace/index_copy.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <map>
#include <mutex>
#include <set>

#include "base/ids.hpp"
#include "platform/files.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_index_bytes = 256 << 20;
constexpr std::size_t max_remembered = 256;

/// Those of `paths`, and of the files in them, that git tracks, as its input.
std::string tracked_among(const Git& git, const std::vector<std::string>& paths) {
  const std::set<std::string_view> wanted(paths.begin(), paths.end());
  std::string tracked;
  for (const auto& relative : git.records({"ls-files", "-z"}).value_or(std::vector<std::string>())) {
    const auto path = files::join(git.folder(), relative);
    std::string_view above = path;
    while (above.size() > git.folder().size() && !wanted.contains(above)) above = files::folder_of(above);
    if (above.size() > git.folder().size()) tracked.append(relative).push_back('\0');
  }
  return tracked;
}

bool mark(const Git& git, const std::string& index, std::string_view tracked) {
  // Git would read again any file that is as new as the index, through its filters. One with no time has none such.
  const std::array<timespec, 2> no_time{};
  return utimensat(AT_FDCWD, index.c_str(), no_time.data(), 0) == 0 &&
         git.with_index(index).run({"update-index", "--no-split-index", "--assume-unchanged", "-z", "--stdin"},
                                   tracked);
}

/// Git looks again at files that are as new as the index, so the copy must be no newer.
bool keep_time(const std::string& index, const std::string& copy) {
  struct stat info = {};
  if (stat(index.c_str(), &info) != 0) return false;
  const std::array times{info.st_atim, info.st_mtim};
  return utimensat(AT_FDCWD, copy.c_str(), times.data(), 0) == 0;
}

bool make_copy(const Git& git, const std::string& index, const std::vector<std::string>& paths,
               const std::string& copy) {
  const auto tracked = tracked_among(git, paths);
  if (tracked.empty()) return false;
  const auto draft = fmt::format("{}.{}", copy, getpid());
  const auto content = files::read(index, max_index_bytes);
  const auto file = files::open_private(draft);
  const bool made = content && file && files::write_all(*file, *content) && mark(git, draft, tracked) &&
                    keep_time(index, draft) && rename(draft.c_str(), copy.c_str()) == 0;
  if (!made) unlink(draft.c_str());
  return made;
}

}  // namespace

std::optional<std::string> index_assuming_unchanged(const Git& git, const std::string& index,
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
  const auto copy = files::join(folder, fmt::format("index-{:x}", stable_hash(git.folder())));
  const std::scoped_lock lock(mutex);
  if (known.size() >= max_remembered) known.clear();
  auto& last = known[copy];
  const bool is_lost = last.has_copy && files::status(copy).kind != files::Kind::file;
  if (last.of_index != status.stamp || last.of_paths != of_paths || is_lost) {
    last = {status.stamp, of_paths, make_copy(git, index, paths, copy)};
  }
  return last.has_copy ? std::optional(copy) : std::nullopt;
}

}  // namespace subagentd
