#include "engine/unsaved_files.hpp"

#include <algorithm>

#include "base/loop.hpp"
#include "platform/files.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_paths = 1000;

}  // namespace

Task<Result<void>> UnsavedFiles::Editor::replace(std::vector<std::string> paths) {
  if (paths.size() > max_paths) co_return failure(ErrorCode::too_large, "\"paths\" has over {} items.", max_paths);
  if (!std::ranges::all_of(paths, [](const std::string& path) { return path.starts_with('/'); }))
    co_return failure(ErrorCode::invalid_params, "Each of \"paths\" must be absolute.");
  // As they are spelt at once, so that a prompt which follows without waiting is bound by them.
  all_.by_editor_[this].insert(paths.begin(), paths.end());

  const auto report = ++reports_;
  const auto resolve = [&] {
    std::set<std::string> resolved;
    for (const auto& path : paths) resolved.insert(files::resolve(path).value_or(path));
    return resolved;
  };
  auto resolved = co_await loop::offload(resolve);
  if (report == reports_) all_.by_editor_[this] = std::move(resolved);
  co_return Result<void>();
}

bool UnsavedFiles::contains(const std::string& resolved_path) const {
  return std::ranges::any_of(by_editor_, [&](const auto& each) { return each.second.contains(resolved_path); });
}

std::vector<std::string> UnsavedFiles::within(std::string_view folder) const {
  std::vector<std::string> found;
  for (const auto& [editor, paths] : by_editor_) {
    std::ranges::copy_if(paths, std::back_inserter(found),
                         [&](const std::string& path) { return files::is_within(path, folder); });
  }
  return found;
}

Result<void> UnsavedFiles::check_change(const Place& place) const {
  if (!contains(place.absolute)) return {};
  return failure(ErrorCode::conflict,
                 "Nothing was written: the user has unsaved changes to {} in their editor. Ask them to save it, then "
                 "read it again.",
                 place.shown);
}

}  // namespace subagentd
