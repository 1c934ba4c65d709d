#include "platform/sandbox_view.hpp"

#include <set>

#include "platform/files.hpp"

namespace subagentd::sandbox {

View::Entry& View::set(const std::string& path, Kind kind) {
  auto& entry = entries_[path];
  entry.kind = std::max(entry.kind, kind);
  return entry;
}

void View::replace(const std::string& folder) {
  if (folder != "/" && files::status(folder).kind == files::Kind::folder) set(folder, Kind::replaced);
}

void View::allow_writing(const std::string& folder) { set(folder, Kind::writable); }
void View::reveal(const std::string& path) { set(path, Kind::revealed); }
void View::freeze(const std::string& path) { set(path, Kind::frozen); }

void View::show(const std::string& path) {
  const auto resolved = files::resolve(path);
  if (!resolved || files::status(*resolved).kind == files::Kind::missing) return;
  set(*resolved, Kind::shown);
  const bool is_tidy = !path.ends_with('/') && !path.ends_with('.') && path.find("./") == std::string::npos &&
                       path.find("//") == std::string::npos;
  if (*resolved != path && is_tidy) set(path, Kind::link).source = *resolved;
}

void View::reserve(const std::string& path) {
  // Nothing can be made in a file, so long as it stays one.
  for (std::string above(files::folder_of(path));; above = std::string(files::folder_of(above))) {
    const auto kind = files::status(above).kind;
    if (kind == files::Kind::folder) break;
    if (kind != files::Kind::missing) return reserve(above);
  }
  set(path, Kind::frozen).reserved = true;
}

void View::hide(const std::string& path) {
  const auto kind = files::status(path).kind;
  // A command may have closed a folder above it, meaning to open that again.
  if (kind == files::Kind::missing && errno == EACCES && path != "/") return hide(std::string(files::folder_of(path)));
  if (kind != files::Kind::missing) set(path, kind == files::Kind::folder ? Kind::hidden_folder : Kind::hidden_file);
}

void View::substitute(const std::string& path, const std::string& source) {
  set(path, Kind::hidden_file).source = source;
}

/// Leaves out each mount that would change nothing, since every one takes time.
class View::Renderer {
 public:
  explicit Renderer(const std::string& stand_in_file) : stand_in_file_(stand_in_file) {}

  void add(const std::string& path, const Entry& entry) {
    const auto [outer_path, outer] = mount_around(path);
    if (!has_effect(entry.kind, outer)) return;
    const bool is_hidden = entry.kind == Kind::hidden_file || entry.kind == Kind::hidden_folder;
    if (outer == Kind::writable && (is_hidden || entry.reserved)) pin_folders(outer_path, path, entry.reserved);
    if (outer == Kind::writable && entry.reserved) placeholders_.insert(path);
    mounted_.emplace(path, entry.kind);
    switch (entry.kind) {
      case Kind::link: return emit({"--symlink", entry.source, path});
      case Kind::shown:
      case Kind::revealed: return emit({"--ro-bind-try", path, path});
      case Kind::frozen:
        return entry.reserved && holds_nothing(path) ? cover(path) : emit({"--ro-bind-try", path, path});
      case Kind::replaced: return emit({"--tmpfs", path});
      case Kind::hidden_folder: return cover(path);
      case Kind::hidden_file: return emit({"--ro-bind", entry.source.empty() ? stand_in_file_ : entry.source, path});
      case Kind::writable: return emit({"--bind", path, path});
    }
  }

  Mounts finish() { return {std::move(arguments_), {placeholders_.begin(), placeholders_.end()}}; }

 private:
  static bool has_effect(Kind kind, Kind outer) {
    const bool outer_is_empty = outer == Kind::replaced || outer == Kind::hidden_folder;
    switch (kind) {
      case Kind::link:
      case Kind::shown: return outer == Kind::replaced;
      case Kind::frozen: return outer == Kind::writable;
      case Kind::revealed: return outer_is_empty || outer == Kind::writable;
      case Kind::replaced:
      case Kind::hidden_file:
      case Kind::hidden_folder: return !outer_is_empty && outer != Kind::link;
      case Kind::writable: return true;
    }
    return true;
  }

  std::pair<std::string_view, Kind> mount_around(std::string_view path) const {
    while (path != "/") {
      path = files::folder_of(path);
      if (const auto found = mounted_.find(path); found != mounted_.end()) return {path, found->second};
    }
    return {path, Kind::shown};
  }

  /// A folder that is a mount point cannot be renamed, and so cannot take `path` along.
  void pin_folders(std::string_view outer, const std::string& path, bool may_be_missing) {
    for (auto end = path.find('/', outer.size() + 1); end != std::string::npos; end = path.find('/', end + 1)) {
      const auto folder = path.substr(0, end);
      if (may_be_missing) placeholders_.insert(folder);
      if (pinned_.insert(folder).second) emit({"--bind", folder, folder});
    }
  }

  static bool holds_nothing(const std::string& path) {
    return files::status(path).kind == files::Kind::missing || files::list(path, 0).has_value();
  }

  /// A tenth of the cost of a read-only mount, for each of which bubblewrap reads the whole mount table. A command that
  /// changes the mode writes only to memory.
  void cover(const std::string& folder) { emit({"--perms", "0555", "--tmpfs", folder}); }

  void emit(std::initializer_list<std::string_view> words) {
    for (const auto word : words) arguments_.emplace_back(word);
  }

  const std::string& stand_in_file_;
  std::map<std::string, Kind, std::less<>> mounted_{{"/dev", Kind::replaced}};  ///< Every sandbox has its own.
  std::set<std::string> pinned_;
  std::set<std::string> placeholders_;
  std::vector<std::string> arguments_;
};

View::Mounts View::mounts(const std::string& stand_in_file) const {
  Renderer renderer(stand_in_file);
  for (const auto& [path, entry] : entries_) renderer.add(path, entry);
  return renderer.finish();
}

}  // namespace subagentd::sandbox
