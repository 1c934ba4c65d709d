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

Result<FileState> state_of(const Place& place) {
  if (files::resolve(place.absolute) != place.absolute) {
    return failure(ErrorCode::denied, "{} has become a link to somewhere else. Nothing was changed.", place.shown);
  }
  const auto status = files::status(place.absolute);
  auto content = files::read(place.absolute, max_edited_file_bytes);
  if (content) return FileState{std::move(*content), version_of(status.stamp), status.executable};
  if (content.error().code == ErrorCode::not_found) return FileState{};
  return failure(content.error());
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
  if (wanted.content) return files::replace(place.absolute, *wanted.content, wanted.executable).map(version_of);
  if (!current->content) return "";
  return files::remove(place.absolute).map([] { return std::string(); });
}

}  // namespace subagentd
