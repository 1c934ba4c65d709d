#include "workspace/change.hpp"

#include <array>
#include <mutex>

#include "base/ids.hpp"
#include "workspace/diff.hpp"
#include "workspace/text_edit.hpp"

namespace subagentd {
namespace {

std::mutex& mutex_of(const std::string& path) {
  static std::array<std::mutex, 16> stripes;
  return stripes.at(stable_hash(path) % stripes.size());
}

}  // namespace

std::string version_of(const files::Stamp& stamp) {
  return fmt::format("{:x}-{:x}-{:x}", stamp.inode, stamp.size, stamp.modified_ns);
}

std::string version_of(const files::Stamp& stamp, std::string_view content) {
  if (std::cmp_greater(stamp.size, max_hashed_bytes)) return version_of(stamp);
  // Several times faster than stable_hash. Should a new library hash otherwise, a model is asked to read once more.
  return fmt::format("{:x}-{:x}", content.size(), std::hash<std::string_view>()(content));
}

Result<FileState> state_of(const Place& place) {
  const auto file = files::open_regular(place.absolute, files::Links::refuse);
  if (!file && file.error().code == ErrorCode::not_found) return FileState{};
  if (!file) return failure(file.error());
  auto content = files::read(*file, place.shown, max_edited_file_bytes);
  if (!content) return failure(content.error());
  auto version = version_of(file->stamp, *content);
  return FileState{std::move(*content), std::move(version), file->executable};
}

Result<Change> plan_change(const Place& place, const Rewrite& rewrite) {
  auto before = state_of(place);
  if (!before) return failure(before.error());
  auto after = rewrite(*before);
  if (!after) return failure(after.error());
  auto diff = unified_diff(place.shown, before->content, *after);
  if (!diff) return failure(diff.error());
  return Change{std::move(*before), std::move(*after), std::move(*diff)};
}

Result<std::string> change_file(const Place& place, const std::optional<std::string>& expected,
                                const WantedState& wanted) {
  const std::scoped_lock lock(mutex_of(place.absolute));
  const auto current = state_of(place);
  if (!current) return failure(current.error());
  if (current->content != expected) return failure(ErrorCode::conflict, "{} was changed meanwhile.", place.shown);
  if (wanted.content) {
    return files::replace(place.absolute, *wanted.content, wanted.executable, files::Links::refuse)
        .map([&](const files::Stamp& stamp) { return version_of(stamp, *wanted.content); });
  }
  if (!current->content) return "";
  return files::remove(place.absolute, files::Links::refuse).map([] { return std::string(); });
}

}  // namespace subagentd
