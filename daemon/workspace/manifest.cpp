#include "workspace/manifest.hpp"

#include <charconv>

#include "platform/files.hpp"
#include "protocol/text.hpp"

// On disk, each record is a letter, its fields and a NUL. A file's letter is its kind.
namespace subagentd {
namespace {

constexpr std::size_t max_manifest_bytes = 512 << 20;
constexpr std::string_view kind_letters = "fxl";

std::string path_in(const std::string& snapshot_folder) { return files::join(snapshot_folder, "manifest"); }

}  // namespace

bool Manifest::ignores(std::string_view path) const {
  while (!ignored.contains(path)) {
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos) return false;
    path = path.substr(0, slash);
  }
  return true;
}

Result<Manifest> Manifest::load(const std::string& snapshot_folder) {
  const auto bytes = files::read(path_in(snapshot_folder), max_manifest_bytes);
  if (!bytes) return failure(bytes.error());
  Manifest manifest;
  for (std::string_view rest = *bytes; !rest.empty();) {
    const char letter = rest.front();
    auto record = text::take_until(rest, '\0');
    if (const auto kind = kind_letters.find(letter); kind != std::string_view::npos) {
      File file{static_cast<FileVersion::Kind>(kind)};
      const auto stamp = text::take_until(record, ' ').substr(1);
      std::from_chars(stamp.data(), stamp.data() + stamp.size(), file.stamp);
      file.blob = text::take_until(record, ' ');
      manifest.files.emplace_hint(manifest.files.end(), record, std::move(file));
    } else if (letter == 'i') {
      manifest.ignored.emplace(record.substr(1));
    } else if (letter == 'r') {
      manifest.repositories.emplace(record.substr(1));
    } else if (letter == 'o') {
      manifest.lenders.emplace(record.substr(1));
    } else {
      return failure(ErrorCode::store_failed, "The snapshot in {} is damaged.", snapshot_folder);
    }
  }
  return manifest;
}

Result<void> Manifest::save(const std::string& snapshot_folder) const {
  std::string bytes;
  const auto add = [&](char letter, std::string_view fields) {
    bytes.append(1, letter).append(fields).push_back('\0');
  };
  for (const auto& [path, file] : files) {
    add(kind_letters[static_cast<std::size_t>(file.kind)], fmt::format("{} {} {}", file.stamp, file.blob, path));
  }
  for (const auto& path : ignored) add('i', path);
  for (const auto& path : repositories) add('r', path);
  for (const auto& path : lenders) add('o', path);
  return files::replace(path_in(snapshot_folder), bytes).map([](auto) {});
}

}  // namespace subagentd
