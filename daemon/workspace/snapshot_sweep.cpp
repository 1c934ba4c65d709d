#include <ranges>
#include <unordered_set>

#include "platform/files.hpp"
#include "platform/whole_folders.hpp"
#include "workspace/manifest.hpp"
#include "workspace/snapshot.hpp"

namespace subagentd {
namespace {

using BlobNames = std::unordered_set<std::string>;

/// Git keeps the blob "abcd…" as "ab/cd…".
constexpr std::size_t fan_out_digits = 2;

Result<BlobNames> loose_blobs(const std::string& objects) {
  BlobNames blobs;
  if (files::status(objects).kind == files::Kind::missing) return blobs;
  const auto folders = files::list(objects, SIZE_MAX);
  if (!folders) return failure(folders.error());
  for (const auto& folder : *folders) {
    if (folder.name.size() != fan_out_digits) continue;
    const auto entries = files::list(files::join(objects, folder.name), SIZE_MAX);
    if (!entries) return failure(entries.error());
    for (const auto& entry : *entries) blobs.insert(folder.name + entry.name);
  }
  return blobs;
}

}  // namespace

Result<void> Snapshots::sweep() const {
  if (files::status(store_folder_).kind == files::Kind::missing) return {};
  const auto alone = files::lock_folder(store_folder_, files::Sharing::exclusive);
  if (!alone) return failure(alone.error());
  const auto objects = files::join(store_folder_, "objects");
  auto unused = loose_blobs(objects);
  if (!unused) return failure(unused.error());
  const auto entries = files::list(store_folder_, SIZE_MAX);
  if (!entries) return failure(entries.error());

  for (const auto& entry : std::views::reverse(*entries)) {
    if (unused->empty()) break;
    const auto manifest = folder_of(entry.name).and_then(Manifest::load);
    // It is no snapshot, or one that was never finished or is being forgotten.
    if (!manifest && manifest.error().code == ErrorCode::not_found) continue;
    if (!manifest) return failure(manifest.error());
    for (const auto& [path, file] : manifest->files) unused->erase(file.blob);
  }
  for (const auto& blob : *unused) {
    const auto path = fmt::format("{}/{}/{}", objects, blob.substr(0, fan_out_digits), blob.substr(fan_out_digits));
    if (unlink(path.c_str()) != 0) return system_failure("remove", path);
  }
  return {};
}

}  // namespace subagentd
