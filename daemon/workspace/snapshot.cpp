#include "workspace/snapshot.hpp"

#include <algorithm>
#include <span>

#include "base/ids.hpp"
#include "platform/files.hpp"
#include "platform/whole_folders.hpp"
#include "workspace/blobs.hpp"
#include "workspace/manifest.hpp"

namespace subagentd {
namespace {

/// A file whose blob is yet to be found.
struct Pending {
  const std::string* path;
  FileStatus status;
  Manifest::File* file;
};

/// Says whether `bytes` more are within the limits, and counts them if so.
bool spend(std::size_t& spent, std::size_t bytes) {
  if (bytes > Snapshots::max_file_bytes || spent + bytes > Snapshots::max_total_bytes) return false;
  spent += bytes;
  return true;
}

/// Takes from a repository's index the blobs that hold a file's exact bytes, so that the file need not be read.
void borrow_indexed(std::span<const Pending> pending, const std::string& place, const Repository& repository,
                    const Git& git, const Blobs& blobs) {
  const GitIndex index(repository.index);
  std::vector<std::pair<Manifest::File*, std::string>> found;
  std::string paths;
  for (const auto& [path, status, file] : pending) {
    if (!path->starts_with(place) || status.size() > Snapshots::max_file_bytes) continue;
    const auto inner = path->substr(place.size());
    auto blob = index.blob_of(repository.prefix + inner, status);
    // Converted line ends show in the size.
    if (blob.empty() || !blobs.secure(blob) || blobs.size(blob) != status.size()) continue;
    found.emplace_back(file, std::move(blob));
    paths.append(inner).push_back('\0');
  }
  if (found.empty()) return;

  // A filter or an encoding may keep the size. Each answer is a path, an attribute and its value.
  constexpr std::size_t records_per_path = 6;
  const auto answers = git.records({"check-attr", "-z", "--stdin", "filter", "working-tree-encoding"}, paths);
  if (!answers || answers->size() != found.size() * records_per_path) return;
  for (std::size_t at = 0; auto& [file, blob] : found) {
    if ((*answers)[at + 2] == "unspecified" && (*answers)[at + 5] == "unspecified") file->blob = std::move(blob);
    at += records_per_path;
  }
}

Result<void> copy_the_rest(std::vector<Pending> pending, const WorkingFiles& working, const Blobs& blobs) {
  std::erase_if(pending, [](const Pending& one) { return !one.file->blob.empty(); });
  std::ranges::sort(pending, {}, [](const Pending& one) { return one.status.size(); });
  std::size_t spent = 0;
  for (const auto& [path, status, file] : pending) {
    if (!spend(spent, status.size())) break;
    const bool fresh = status.is_fresh();
    const auto content = working.read(*path, status, Snapshots::max_file_bytes);
    if (!content) continue;
    auto blob = blobs.write(*content);
    if (!blob) return failure(blob.error());
    file->blob = std::move(*blob);
    if (fresh) file->stamp = 0;
  }
  return {};
}

/// Compares files with one snapshot of them.
class Comparison {
 public:
  Comparison(const std::string& workspace, const Blobs& blobs) : working_(workspace), blobs_(&blobs) {}

  /// `then` is null if the snapshot has no such file.
  Result<void> add(const std::string& path, const Manifest::File* then) {
    const auto now = working_.status(path);
    if (then == nullptr ? !now : now && now->stamp() == then->stamp) return {};

    FileDifference difference{path};
    if (then != nullptr) {
      difference.before = FileVersion{.kind = then->kind};
      difference.too_large = then->blob.empty();
    }
    if (now) {
      auto content = working_.read(path, *now, Snapshots::max_file_bytes);
      if (content && then != nullptr && then->kind == now->kind() && then->blob == Blobs::name_of(*content)) return {};
      difference.too_large = difference.too_large || !content;
      difference.after = FileVersion{std::move(content).value_or(""), now->kind()};
    }
    if (then != nullptr && !difference.too_large) {
      auto content = blobs_->read(then->blob);
      if (!content) return failure(content.error());
      difference.before->content = std::move(*content);
    }
    for (const auto* version : {&difference.before, &difference.after}) {
      difference.too_large = difference.too_large || (*version && !spend(spent_, (*version)->content.size()));
    }
    for (auto* version : {&difference.before, &difference.after}) {
      if (*version && difference.too_large) std::string().swap((*version)->content);
    }
    differences_.push_back(std::move(difference));
    return {};
  }

  std::vector<FileDifference> finish() && { return std::move(differences_); }

 private:
  WorkingFiles working_;
  const Blobs* blobs_;
  std::size_t spent_ = 0;
  std::vector<FileDifference> differences_;
};

}  // namespace

Snapshots::Snapshots(std::string workspace, std::string store_folder, Environment env, Skip skip)
    : workspace_(std::move(workspace)),
      store_folder_(std::move(store_folder)),
      env_(std::move(env)),
      skip_(std::move(skip)) {}

bool Snapshots::is_git() const { return Git(workspace_, env_).locate().has_value(); }

Result<std::string> Snapshots::take() const {
  if (auto made = files::make_private_folder(store_folder_); !made) return failure(made.error());
  // Until the manifest names them, a sweep would take this snapshot's blobs for no one's.
  const auto no_sweep = files::lock_folder(store_folder_, files::Sharing::shared);
  if (!no_sweep) return failure(no_sweep.error());
  auto folder = files::join(store_folder_, fmt::format("snapshot-{}-XXXXXX", now_ms()));
  if (mkdtemp(folder.data()) == nullptr) return system_failure("write in", store_folder_);
  std::string id(files::name_of(folder));

  // The latest snapshot only saves reading files again, so it is no failure to be without it.
  const auto latest = files::join(store_folder_, "latest");
  const auto previous = files::read(latest, NAME_MAX)
                            .and_then([&](const std::string& other) { return folder_of(other); })
                            .and_then(Manifest::load)
                            .value_or(Manifest());
  if (auto recorded = record(folder, previous); !recorded) {
    std::ignore = forget(id);
    return failure(recorded.error());
  }
  std::ignore = files::replace(latest, id);
  return id;
}

Result<void> Snapshots::record(const std::string& snapshot_folder, const Manifest& previous) const {
  auto listing = list_working_tree(workspace_, env_);
  if (!listing) return failure(listing.error());
  Manifest manifest{.ignored = std::move(listing->ignored)};
  for (const auto& [place, repository] : listing->repositories) {
    manifest.repositories.insert(place);
    manifest.lenders.merge(Blobs::borrow_packs(repository, snapshot_folder));
  }
  const auto blobs = open_blobs(snapshot_folder, manifest);
  if (!blobs) return failure(blobs.error());

  WorkingFiles working(workspace_);
  std::vector<Pending> pending;
  for (const auto& path : listing->files) {
    const auto status = skips(path) ? std::nullopt : working.status(path);
    if (!status) continue;
    auto& file = manifest.files[path] = {status->kind(), status->stamp()};
    const auto old = previous.files.find(path);
    if (old != previous.files.end() && old->second.stamp == file.stamp && !old->second.blob.empty() &&
        blobs->secure(old->second.blob)) {
      file.blob = old->second.blob;
    } else {
      pending.push_back({&path, *status, &file});
    }
  }
  for (const auto& [place, repository] : listing->repositories) {
    if (!pending.empty()) borrow_indexed(pending, place, repository, Git(files::join(workspace_, place), env_), *blobs);
  }
  return copy_the_rest(std::move(pending), working, *blobs).and_then([&] { return manifest.save(snapshot_folder); });
}

Result<std::vector<FileDifference>> Snapshots::changes_since(const std::string& id) const {
  const auto folder = folder_of(id);
  const auto manifest = folder.and_then(Manifest::load);
  if (!manifest) return failure(manifest.error());
  const auto blobs = open_blobs(*folder, *manifest);
  if (!blobs) return failure(blobs.error());
  auto listing = list_working_tree(workspace_, env_);
  if (!listing) return failure(listing.error());

  auto& paths = listing->files;
  std::erase_if(paths, [&](const std::string& path) { return manifest->ignores(path); });
  // A file that has since become ignored is not thereby deleted.
  for (const auto& [path, file] : manifest->files) paths.insert(path);

  Comparison comparison(workspace_, *blobs);
  for (const auto& path : paths) {
    const auto then = manifest->files.find(path);
    const bool is_new = then == manifest->files.end();
    if (is_new && skips(path)) continue;
    if (auto added = comparison.add(path, is_new ? nullptr : &then->second); !added) return failure(added.error());
  }
  return std::move(comparison).finish();
}

Result<void> Snapshots::forget(const std::string& id) const { return folder_of(id).and_then(files::remove_folder); }

Result<std::string> Snapshots::folder_of(const std::string& id) const {
  if (!id.starts_with("snapshot-") || id.find('/') != std::string::npos) {
    return failure(ErrorCode::not_found, "There is no snapshot {}.", id);
  }
  return files::join(store_folder_, id);
}

bool Snapshots::skips(std::string_view path) const {
  // A home folder may be a repository, and hold the store.
  const bool is_ours =
      files::is_within(store_folder_, workspace_) && files::is_within(files::join(workspace_, path), store_folder_);
  return is_ours || (skip_ && skip_(path));
}

Result<Blobs> Snapshots::open_blobs(const std::string& snapshot_folder, const Manifest& manifest) const {
  return Blobs::open(files::join(store_folder_, "objects"), snapshot_folder, manifest.lenders);
}

}  // namespace subagentd
