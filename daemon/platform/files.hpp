#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/fd.hpp"

/// Blocking file operations: call them off the loop, or before it starts. Paths are absolute.
namespace subagentd::files {

/// Changes whenever a file's content does.
struct Stamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modified_ns = 0;
  bool operator==(const Stamp&) const = default;
};

enum class Kind : std::uint8_t { missing, file, folder, link, special };

struct Status {
  Kind kind = Kind::missing;
  Stamp stamp;
  bool executable = false;
};

/// Of what `path` leads to, through any links.
Status status(const std::string& path);

/// `path` with every link, `.` and `..` resolved. Its last parts need not exist, and a link to nothing is followed too.
Result<std::string> resolve(const std::string& path);

std::string join(std::string_view folder, std::string_view name);
std::string_view folder_of(std::string_view path);
std::string_view name_of(std::string_view path);
/// Whether `path` is `folder` or lies in it. Both are resolved.
bool is_within(std::string_view path, std::string_view folder);

/// Whether a path may lead through links. One that was resolved and then judged must not: a link in it now was put
/// there since, and leads to something that no one judged. That fails with `denied`.
enum class Links : std::uint8_t { follow, refuse };

/// Of a file or folder that must exist.
Result<Status> status(const std::string& path, Links links);

struct OpenFile {
  Fd fd;
  Stamp stamp;
  bool executable = false;
};

/// Refuses all but regular files, so that a pipe or a device can never hang the reader.
Result<OpenFile> open_regular(const std::string& path, Links links = Links::follow);
/// Appends at most `bytes` to `out`, and says how many: 0 at the end.
Result<std::size_t> read_some(const Fd& file, std::string& out, std::size_t bytes);
Result<std::string> read(const std::string& path, std::size_t max_bytes);
/// All of a file that was just opened. `path` is for messages.
Result<std::string> read(const OpenFile& file, std::string_view path, std::size_t max_bytes);

Result<void> write_all(const Fd& file, std::string_view bytes);
/// Makes a file that only the user can read, or opens it to append.
Result<Fd> open_private(const std::string& path);

/// Readers see the old content or the new, never a part. Keeps the mode, owner and extended attributes; makes missing
/// folders; refuses a read-only file. Where a new file could not be all that the old one was, as when that has a second
/// hard link, it is written in place instead. Fails with `conflict` if another program changes the file meanwhile.
Result<Stamp> replace(const std::string& path, std::string_view content, std::optional<bool> executable = {},
                      Links links = Links::follow);
/// Removes a file, never a folder.
Result<void> remove(const std::string& path, Links links = Links::follow);

/// Makes the folder and its parents. Fails unless it ends up the user's own, and closed to all others.
Result<void> make_private_folder(const std::string& path);

struct Entry {
  std::string name;
  Kind kind = Kind::missing;
};

/// Sorted by name. An entry that is a link is not followed.
Result<std::vector<Entry>> list(const std::string& folder, std::size_t max_entries, Links links = Links::follow);

}  // namespace subagentd::files
