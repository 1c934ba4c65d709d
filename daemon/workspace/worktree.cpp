#include "workspace/worktree.hpp"

#include <fcntl.h>

#include <filesystem>

#include "platform/files.hpp"
#include "platform/whole_folders.hpp"
#include "protocol/text.hpp"
#include "workspace/blobs.hpp"
#include "workspace/manifest.hpp"

namespace subagentd {
namespace {

namespace fs = std::filesystem;

/// Files too large for a snapshot are copied up to this total, and linked to beyond it.
constexpr std::size_t max_large_bytes = 1 << 30;
constexpr std::size_t max_git_file_bytes = 16 << 20;
constexpr const char* inherited_settings = R"(^(core\.(autocrlf|eol|filemode|excludesfile)|user\.(name|email))$)";

/// What builds and tests write. A worktree makes its own: the workspace's are read-only there, and name its paths.
constexpr auto output_folders =
    names("build", "_build", ".build", "builddir", "target", "dist", "dist-newstyle", "out", "obj", "coverage", ".next",
          ".nuxt", ".svelte-kit", ".turbo", ".gradle", ".zig-cache", "zig-out", "__pycache__", ".pytest_cache",
          ".mypy_cache", ".ruff_cache", ".tox");

bool is_build_output(const std::string& path) {
  if (files::status(path).kind != files::Kind::folder) return false;
  return is_among(output_folders, files::name_of(path)) ||
         files::status(files::join(path, "CMakeCache.txt")).kind == files::Kind::file;
}

/// If this fails, so does the write that follows, and says why.
void make_parents(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(files::folder_of(path), ignored);
}

/// Not files::replace, whose fsync would take minutes over a large tree.
Result<void> put(const std::string& path, const FileVersion& version) {
  make_parents(path);
  if (version.kind == FileVersion::Kind::link) {
    if (symlink(version.content.c_str(), path.c_str()) != 0) return system_failure("make the link", path);
    return {};
  }
  const mode_t mode = version.kind == FileVersion::Kind::executable ? ACCESSPERMS : DEFFILEMODE;
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode));
  if (!file) return system_failure("write", path);
  return files::write_all(file, version.content);
}

/// Writes the files of `manifest` under `to`, and stamps them anew. Those it must link to become ignored.
Result<void> check_out(Manifest& manifest, const Blobs& blobs, const std::string& from, const std::string& to) {
  WorkingFiles copies(to);
  std::size_t large_bytes = 0;
  for (auto& [path, file] : manifest.files) {
    const auto target = files::join(to, path);
    if (file.blob.empty()) {
      const auto source = files::join(from, path);
      large_bytes += static_cast<std::size_t>(files::status(source).stamp.size);
      make_parents(target);
      std::error_code error;
      if (large_bytes > max_large_bytes || !fs::copy_file(source, target, error)) {
        fs::remove(target, error);
        manifest.ignored.insert(path);
      }
      continue;
    }
    auto content = blobs.read(file.blob);
    if (!content) return failure(content.error());
    if (auto written = put(target, {std::move(*content), file.kind}); !written) return written;
  }
  std::erase_if(manifest.files, [&](const auto& entry) { return manifest.ignored.contains(entry.first); });
  for (auto& [path, file] : manifest.files) {
    const auto status = copies.status(path);
    file.stamp = status && (file.blob.empty() || !status->is_fresh()) ? status->stamp() : 0;
  }
  return {};
}

/// Patterns for exactly the `paths` under `place`. The parent's own, such as "build/", may not match a link.
std::string exclusions(const Paths& paths, std::string_view place) {
  std::string patterns;
  for (const std::string_view path : paths) {
    if (!path.starts_with(place)) continue;
    patterns += "\n/";
    for (const char byte : path.substr(place.size())) {
      if (std::string_view("\\*?[ \r").find(byte) != std::string_view::npos) patterns += '\\';
      patterns += byte == '\n' ? '?' : byte;
    }
  }
  return patterns + '\n';
}

/// Tracked files that were not copied (skipped, or outside a sparse checkout) must not look deleted.
Result<void> copy_index(const Git& from, const Git& to) {
  const auto entries = from.run({"ls-files", "-z", "--stage"});
  const auto tagged = from.records({"ls-files", "-z", "-t"});
  if (!entries || !tagged) return failure(entries ? tagged.error() : entries.error());
  WorkingFiles originals(from.folder());
  WorkingFiles copies(to.folder());
  std::string left_out;
  for (const std::string_view entry : *tagged) {
    const auto path = entry.substr(2);
    if (entry.starts_with('M') || copies.status(path)) continue;
    if (originals.is_folder(path)) make_parents(fmt::format("{}/{}/.", to.folder(), path));  // An empty submodule.
    if (entry.starts_with('S') || originals.status(path)) left_out.append(path).push_back('\0');
  }
  return to.run({"update-index", "-z", "--index-info"}, *entries)
      .and_then([&](const auto&) { return to.run({"update-index", "-z", "--skip-worktree", "--stdin"}, left_out); })
      .map([](const auto&) {});
}

Result<void> copy_settings(const Git& from, const Git& to) {
  const auto settings = from.records({"config", "-z", "--get-regexp", inherited_settings});
  if (!settings) return failure(settings.error());
  for (std::string_view value : *settings) {
    const std::string name(text::take_until(value, '\n'));
    const auto set = to.run({"config", "--", name, value.empty() ? "true" : std::string(value)});
    if (!set) return failure(set.error());
  }
  return {};
}

/// Like git clone --shared --no-checkout, but with the same HEAD, refs and index, and no remote to push to.
Result<void> copy_repository(const Git& from, const Git& to, const std::string& excluded) {
  const auto source = from.locate();
  if (!source) return failure(source.error());
  const auto git_folder = files::join(to.folder(), ".git");
  make_parents(git_folder);
  const auto made = to.run({"init", "--quiet", "--template=", "--object-format=" + source->object_format});
  const auto refs =
      from.run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"});
  const auto branch = from.run({"symbolic-ref", "--quiet", "HEAD"});
  const auto commit = from.run({"rev-parse", "--quiet", "--verify", "HEAD"});
  for (const auto* step : {&made, &refs, &branch, &commit}) {
    if (!*step) return failure(step->error());
  }
  const auto original = [&](std::string_view name) {
    return files::read(files::join(source->common, name), max_git_file_bytes).value_or("");
  };
  const std::map<std::string_view, std::string> contents{
      {"HEAD", branch->empty() ? *commit : "ref: " + *branch},
      {"packed-refs", *refs},
      {"shallow", original("shallow")},
      {"info/attributes", original("info/attributes")},
      {"info/exclude", original("info/exclude") + excluded},
      {"objects/info/alternates", files::join(source->common, "objects\n")},
  };
  for (const auto& [name, content] : contents) {
    if (content.empty()) continue;
    if (auto written = put(files::join(git_folder, name), {content}); !written) return written;
  }
  // So that the sandbox has a place to give Git LFS.
  if (files::status(files::join(source->common, "lfs")).kind == files::Kind::folder)
    make_parents(git_folder + "/lfs/.");
  return copy_settings(from, to).and_then([&] { return copy_index(from, to); });
}

/// The part of `whole` that lies under `prefix`.
Manifest narrow(const Manifest& whole, std::string_view prefix) {
  Manifest part{.lenders = whole.lenders};
  for (const auto& [path, file] : whole.files) {
    if (path.starts_with(prefix)) part.files.emplace(path.substr(prefix.size()), file);
  }
  for (const auto& path : whole.ignored) {
    if (path.starts_with(prefix)) part.ignored.insert(path.substr(prefix.size()));
  }
  return part;
}

}  // namespace

Worktree::Worktree(Snapshots snapshots, std::string folder, std::string base)
    : snapshots_(std::move(snapshots)), folder_(std::move(folder)), base_(std::move(base)) {}

Worktree Worktree::reopen(const Snapshots& parent, std::string folder, std::string root, std::string base) {
  auto snapshots = parent;
  snapshots.workspace_ = std::move(root);
  return {std::move(snapshots), std::move(folder), std::move(base)};
}

Result<Worktree> Worktree::create(const Snapshots& parent, std::string folder) {
  const auto repository = Git(parent.workspace_, parent.env_).locate();
  if (!repository) return failure(repository.error());
  if (files::status(folder).kind != files::Kind::missing && !files::list(folder, 0)) {
    return failure(ErrorCode::conflict, "{} is in use. A worktree needs a new folder.", folder);
  }

  // The whole repository is copied, since a build in one of its folders often reads the others.
  const auto& prefix = repository->prefix;
  const Snapshots whole(repository->top, parent.store_folder_, parent.env_, [&](std::string_view path) {
    if (path.starts_with(prefix)) return parent.skips(path.substr(prefix.size()));
    return parent.skips(fs::path(path).lexically_relative(prefix).native());
  });
  auto base = whole.take();
  if (!base) return failure(base.error());

  auto root = prefix.empty() ? folder : files::join(folder, prefix.substr(0, prefix.size() - 1));
  auto worktree = reopen(parent, std::move(folder), std::move(root), std::move(*base));
  if (auto filled = worktree.fill(whole, prefix); !filled) {
    std::ignore = worktree.remove();
    return failure(filled.error());
  }
  return worktree;
}

Result<void> Worktree::fill(const Snapshots& source, const std::string& prefix) const {
  const auto snapshot_folder = source.folder_of(base_);
  auto manifest = snapshot_folder.and_then(Manifest::load);
  if (!manifest) return failure(manifest.error());
  const auto blobs = source.open_blobs(*snapshot_folder, *manifest);
  if (!blobs) return failure(blobs.error());
  if (auto made = files::make_private_folder(folder_); !made) return made;
  make_parents(files::join(root(), "."));
  if (auto copied = check_out(*manifest, *blobs, source.workspace_, folder_); !copied) return copied;

  std::erase_if(manifest->ignored, [&](const std::string& path) { return source.skips(path); });
  for (const auto& place : manifest->repositories) {
    const Git from(files::join(source.workspace_, place), source.env_);
    const Git to(files::join(folder_, place), source.env_);
    if (auto copied = copy_repository(from, to, exclusions(manifest->ignored, place)); !copied) return copied;
  }
  for (const auto& path : manifest->ignored) {
    const auto slash = path.rfind('/');
    if (slash != std::string::npos && manifest->ignores(std::string_view(path).substr(0, slash))) continue;
    const FileVersion link{files::join(source.workspace_, path), FileVersion::Kind::link};
    if (is_build_output(link.content)) continue;
    if (auto linked = put(files::join(folder_, path), link); !linked) return linked;
  }
  return narrow(*manifest, prefix).save(*snapshot_folder);
}

Result<std::vector<FileDifference>> Worktree::changes() const {
  auto unskipped = snapshots_;
  unskipped.skip_ = nullptr;
  return unskipped.changes_since(base_);
}

Result<void> Worktree::remove() const {
  return files::remove_folder(folder_).and_then([&] { return snapshots_.forget(base_); });
}

}  // namespace subagentd
