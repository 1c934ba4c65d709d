#include "workspace/blobs.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "protocol/text.hpp"
#include "workspace/libgit2.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_lenders = 16;
constexpr std::size_t max_pack_files = 10'000;
constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

std::string_view last_error() {
  const auto* error = git_error_last();
  return error != nullptr ? error->message : "no reason given";
}

git_oid id_of(const std::string& blob) {
  git_oid id{};
  git_oid_fromstrn(&id, blob.data(), blob.size());
  return id;
}

std::shared_ptr<git_odb> open_database(const std::string& folder, const Paths& alternates) {
  start_libgit2();
  git_odb* database = nullptr;
  if (git_odb_open(&database, folder.c_str()) != 0) return nullptr;
  // One that is gone matters only if a blob is then missed.
  for (const auto& alternate : alternates) git_odb_add_disk_alternate(database, alternate.c_str());
  return {database, ReleaseWith<git_odb_free>()};
}

void add_with_alternates(Paths& folders, const std::string& objects) {
  if (folders.size() == max_lenders || !folders.insert(objects).second) return;
  const auto alternates = files::read(files::join(objects, "info/alternates"), 64 << 10).value_or("");
  for (std::string_view rest = alternates; !rest.empty();) {
    const auto line = text::take_until(rest, '\n');
    if (line.starts_with('/')) add_with_alternates(folders, std::string(line));
  }
}

bool same_time(const git_index_time& noted, const timespec& now) {
  return noted.seconds == now.tv_sec && noted.nanoseconds == now.tv_nsec;
}

}  // namespace

Paths Blobs::borrow_packs(const Repository& repository, const std::string& snapshot_folder) {
  Paths lenders;
  add_with_alternates(lenders, files::join(repository.common, "objects"));
  const auto packs = files::join(snapshot_folder, "pack");
  mkdir(packs.c_str(), S_IRWXU);
  // A pack that is missed here costs only time: its files are copied.
  for (const auto& lender : lenders) {
    const auto folder = files::join(lender, "pack");
    for (const auto& entry : files::list(folder, max_pack_files).value_or(std::vector<files::Entry>())) {
      if (entry.kind != files::Kind::file || !(entry.name.ends_with(".pack") || entry.name.ends_with(".idx"))) continue;
      const auto from = files::join(folder, entry.name);
      const auto to = files::join(packs, entry.name);
      if (link(from.c_str(), to.c_str()) != 0) std::ignore = symlink(from.c_str(), to.c_str());
    }
  }
  return lenders;
}

Result<Blobs> Blobs::open(const std::string& shared_folder, const std::string& snapshot_folder, Paths lenders) {
  if (auto made = files::make_private_folder(shared_folder); !made) return failure(made.error());
  Blobs blobs;
  blobs.shared_folder_ = shared_folder;
  blobs.lenders_ = lenders;
  lenders.insert(snapshot_folder);
  blobs.own_ = open_database(shared_folder, {});
  blobs.secured_ = open_database(shared_folder, {snapshot_folder});
  blobs.all_ = open_database(shared_folder, lenders);
  if (!blobs.own_ || !blobs.secured_ || !blobs.all_) {
    return failure(ErrorCode::store_failed, "Cannot open {}: {}.", shared_folder, last_error());
  }
  return blobs;
}

bool Blobs::secure(const std::string& blob) const {
  const auto id = id_of(blob);
  if (git_odb_exists_ext(secured_.get(), &id, GIT_ODB_LOOKUP_NO_REFRESH) == 1) return true;
  const auto name = fmt::format("{}/{}", blob.substr(0, 2), blob.substr(2));
  const auto ours = files::join(shared_folder_, name);
  mkdir(std::string(files::folder_of(ours)).c_str(), S_IRWXU);
  return std::ranges::any_of(lenders_, [&](const auto& lender) {
    return link(files::join(lender, name).c_str(), ours.c_str()) == 0 || errno == EEXIST;
  });
}

std::optional<std::size_t> Blobs::size(const std::string& blob) const {
  const auto id = id_of(blob);
  std::size_t bytes = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  if (git_odb_read_header(&bytes, &type, all_.get(), &id) != 0) return std::nullopt;
  return bytes;
}

Result<std::string> Blobs::read(const std::string& blob) const {
  const auto id = id_of(blob);
  git_odb_object* object = nullptr;
  if (git_odb_read(&object, all_.get(), &id) != 0) {
    return failure(ErrorCode::store_failed, "A file of the snapshot is lost: {}.", last_error());
  }
  std::string content(static_cast<const char*>(git_odb_object_data(object)), git_odb_object_size(object));
  git_odb_object_free(object);
  return content;
}

Result<std::string> Blobs::write(std::string_view content) const {
  auto blob = name_of(content);
  git_oid id{};
  if (secure(blob) || git_odb_write(&id, own_.get(), content.data(), content.size(), GIT_OBJECT_BLOB) == 0) return blob;
  return failure(ErrorCode::store_failed, "Cannot write in {}: {}.", shared_folder_, last_error());
}

std::string Blobs::name_of(std::string_view content) {
  start_libgit2();
  git_oid id{};
  git_odb_hash(&id, content.data(), content.size(), GIT_OBJECT_BLOB);
  return git_oid_tostr_s(&id);
}

GitIndex::GitIndex(const std::string& path) : written_ns_(files::status(path).stamp.modified_ns) {
  start_libgit2();
  git_index* index = nullptr;
  if (git_index_open(&index, path.c_str()) == 0) index_.reset(index, ReleaseWith<git_index_free>());
}

std::string GitIndex::blob_of(const std::string& path, const FileStatus& status) const {
  const auto* entry = index_ ? git_index_get_bypath(index_.get(), path.c_str(), 0) : nullptr;
  const auto& info = status.info;
  // A file as new as the index may have been written again within the same tick of the clock.
  const bool unchanged = entry != nullptr && entry->file_size == status.size() &&
                         entry->ino == static_cast<std::uint32_t>(info.st_ino) &&
                         same_time(entry->mtime, info.st_mtim) && same_time(entry->ctime, info.st_ctim) &&
                         (info.st_ctim.tv_sec * nanoseconds_per_second) + info.st_ctim.tv_nsec < written_ns_;
  return unchanged ? git_oid_tostr_s(&entry->id) : "";
}

}  // namespace subagentd
