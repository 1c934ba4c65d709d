#include "workspace/change.hpp"

#include <array>
#include <mutex>

#include "base/ids.hpp"
#include "workspace/diff.hpp"
#include "workspace/text_edit.hpp"

namespace subagentd {
namespace {

Result<FileState> state_of(const std::string& path) {
  const auto status = files::status(path);
  auto content = files::read(path, max_edited_file_bytes);
  if (content) return FileState{std::move(*content), version_of(status.stamp)};
  if (content.error().code == ErrorCode::not_found) return FileState{};
  return failure(content.error());
}

std::mutex& mutex_of(const std::string& path) {
  static std::array<std::mutex, 16> stripes;
  return stripes.at(stable_hash(path) % stripes.size());
}

}  // namespace

std::string version_of(const files::Stamp& stamp) {
  return fmt::format("{:x}-{:x}-{:x}", stamp.inode, stamp.size, stamp.modified_ns);
}

Result<Change> plan_change(const Place& place, const Rewrite& rewrite) {
  if (files::resolve(place.absolute) != place.absolute) {
    return failure(ErrorCode::conflict, "{} has become a link to somewhere else. Nothing was changed.", place.shown);
  }
  auto before = state_of(place.absolute);
  if (!before) return failure(before.error());
  auto after = rewrite(*before);
  if (!after) return failure(after.error());
  auto diff = unified_diff(place.shown, before->content, *after);
  if (!diff) return failure(diff.error());
  return Change{std::move(*before), std::move(*after), std::move(*diff)};
}

Result<Change> make_change(const Place& place, const Rewrite& rewrite) {
  const std::scoped_lock lock(mutex_of(place.absolute));
  auto change = plan_change(place, rewrite);
  if (!change) return change;
  change->new_version = change->before.version;
  if (change->is_empty()) return change;
  const auto stamp = files::replace(place.absolute, change->after);
  if (!stamp) return failure(stamp.error());
  change->new_version = version_of(*stamp);
  return change;
}

}  // namespace subagentd
