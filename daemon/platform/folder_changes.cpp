#include "platform/folder_changes.hpp"

#include <sys/inotify.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <charconv>
#include <chrono>

#include "platform/files.hpp"

namespace subagentd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t few_folders = 128;
constexpr std::int64_t unknown = -1;

/// Editors need watches too, so we take at most a quarter of the user's.
std::atomic<long>& spare_watches() {
  static std::atomic<long> spare = [] {
    const auto limit = files::read("/proc/sys/fs/inotify/max_user_watches", 4096).value_or("");
    long watches = 0;
    std::from_chars(limit.data(), limit.data() + limit.size(), watches);
    return watches / 4;
  }();
  return spare;
}

/// File systems keep coarse time, so a recent stamp may stay the same through a further change.
std::int64_t settled_change_ns(const struct stat& info) {
  const auto changed = std::chrono::seconds(info.st_ctim.tv_sec) + std::chrono::nanoseconds(info.st_ctim.tv_nsec);
  const auto tick = info.st_ctim.tv_nsec == 0 ? 2000ms : 20ms;
  return std::chrono::system_clock::now().time_since_epoch() - changed > tick ? changed.count() : unknown;
}

}  // namespace

FolderChanges::~FolderChanges() { spare_watches() += std::ssize(watch_of_); }

std::uint64_t FolderChanges::follow(const std::string& folder) {
  const bool watched = !changed_ns_.contains(folder) &&
                       (watch_of_.contains(folder) || changed_ns_.size() >= few_folders) && watch(folder);
  struct stat info = {};
  const bool exists = lstat(folder.c_str(), &info) == 0;
  if (!watched) {
    forget(folder);
    changed_ns_[folder] = exists ? settled_change_ns(info) : unknown;
  }
  return info.st_ino;
}

bool FolderChanges::watch(const std::string& folder) {
  constexpr auto events =
      IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ATTRIB | IN_ONLYDIR | IN_DONT_FOLLOW;
  forget(folder);
  if (spare_watches() <= 0) return false;
  if (!events_) events_ = Fd(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const int watch = inotify_add_watch(events_.get(), folder.c_str(), events);
  if (watch < 0) return false;
  // It is watched already if it was moved here, or is mounted twice. The other name is looked at from now on.
  if (const auto other = folder_of_.find(watch); other != folder_of_.end()) {
    watch_of_.erase(other->second);
    changed_ns_[other->second] = unknown;
  } else {
    --spare_watches();
  }
  watch_of_[folder] = watch;
  folder_of_[watch] = folder;
  return true;
}

void FolderChanges::forget(const std::string& folder) {
  changed_ns_.erase(folder);
  if (const auto watch = watch_of_.extract(folder)) {
    inotify_rm_watch(events_.get(), watch.mapped());
    folder_of_.erase(watch.mapped());
    ++spare_watches();
  }
}

std::set<std::string> FolderChanges::take() {
  std::set<std::string> changed;
  if (events_) read_events(changed);
  for (const auto& [folder, changed_ns] : changed_ns_) {
    struct stat info = {};
    if (changed_ns == unknown || lstat(folder.c_str(), &info) != 0 || settled_change_ns(info) != changed_ns) {
      changed.insert(folder);
    }
  }
  return changed;
}

void FolderChanges::read_events(std::set<std::string>& changed) {
  alignas(inotify_event) std::array<char, 16 << 10> buffer;
  for (ssize_t size = 0; (size = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      if (const auto found = folder_of_.find(event->wd); found != folder_of_.end()) changed.insert(found->second);
      if ((event->mask & IN_Q_OVERFLOW) == 0) continue;
      for (const auto& [folder, watch] : watch_of_) changed.insert(folder);
    }
  }
}

}  // namespace subagentd
