#pragma once

#include <map>
#include <string>
#include <vector>

namespace subagentd::sandbox {

/// The files that a sandboxed command sees: all of the machine's, read-only, but for what is said here. What is said of
/// a path holds for all that lies in it, whatever the order of the calls. Paths are absolute and, but for those given
/// to `show`, resolved. The calls block.
class View {
 public:
  /// An empty, writable folder in its place, which ends with the command.
  void replace(const std::string& folder);
  void allow_writing(const std::string& folder);
  /// Readable, though it lies in a folder that was replaced.
  void show(const std::string& path);
  /// Readable, though it lies in a folder that was replaced or hidden.
  void reveal(const std::string& path);
  /// Read-only, though it lies in a writable folder.
  void freeze(const std::string& path);
  /// As `freeze`, but it need not exist, and nothing else can be brought to that path.
  void reserve(const std::string& path);
  /// A folder seems empty, and anything else seems to be the stand-in file. It cannot be moved to where it would show.
  void hide(const std::string& path);
  /// The file at `path` seems to be `source`.
  void substitute(const std::string& path, const std::string& source);

  struct Mounts {
    std::vector<std::string> arguments;  ///< For bubblewrap.
    std::vector<std::string> placeholders;
  };
  Mounts mounts(const std::string& stand_in_file) const;

 private:
  /// Of two for one path, the later here wins.
  enum class Kind : std::uint8_t { link, shown, frozen, replaced, hidden_file, hidden_folder, revealed, writable };
  struct Entry {
    Kind kind = Kind::link;
    bool reserved = false;
    std::string source;  ///< Of a link, or of a file that has a stand-in of its own.
  };
  class Renderer;

  Entry& set(const std::string& path, Kind kind);

  std::map<std::string, Entry> entries_;  ///< A folder sorts before what it holds.
};

}  // namespace subagentd::sandbox
