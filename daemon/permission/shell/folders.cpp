#include "permission/shell/folders.hpp"

#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

constexpr std::size_t max_path_bytes = 1024;

/// Lets each .. cancel the name before it.
std::string without_parents(std::string_view path) {
  const bool absolute = path.starts_with('/');
  const bool from_home = path.starts_with('~');
  std::vector<std::string_view> names;
  while (!path.empty()) {
    const auto name = text::take_until(path, '/');
    if (name == ".." && names.size() > (from_home ? 1 : 0) && names.back() != "..") {
      names.pop_back();
    } else if (!name.empty() && name != ".") {
      names.push_back(name);
    }
  }
  const auto joined = text::join(names, "/");
  if (absolute) return "/" + joined;
  if (joined.empty()) return ".";
  return joined.starts_with('~') && !from_home ? "./" + joined : joined;
}

}  // namespace

Folders Folders::unknown() {
  Folders folders;
  folders.paths_.clear();
  return folders;
}

Folders Folders::after_cd(const Word& folder) const {
  auto next = unknown();
  for (const auto& path : locate(folder)) {
    if (!path.known || path.text.size() > max_path_bytes) return unknown();
    // Bash tries the path with .. cancelled first, and then as the kernel reads it. Links make these differ.
    next.paths_.insert(without_parents(path.text));
    if (contains(path.text, "..")) next.paths_.insert(path.text);
  }
  return next.paths_.size() > max_count ? unknown() : next;
}

Folders Folders::operator|(const Folders& other) const {
  if (paths_.empty() || other.paths_.empty()) return unknown();
  auto both = *this;
  both.paths_.insert(other.paths_.begin(), other.paths_.end());
  return both.paths_.size() > max_count ? unknown() : both;
}

std::vector<Word> Folders::locate(const Word& path) const {
  if (!path.known || path.text.starts_with('/') || path.text.starts_with('~')) return {path};
  if (paths_.empty()) return {{path.text, false}};
  std::vector<Word> files;
  for (const auto& folder : paths_) {
    if (folder == ".") {
      files.push_back(path);
    } else {
      files.push_back({path.text == "." ? folder : folder + (folder.ends_with('/') ? "" : "/") + path.text});
    }
  }
  return files;
}

}  // namespace subagentd::permission::shell
