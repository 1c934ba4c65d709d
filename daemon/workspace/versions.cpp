#include "workspace/versions.hpp"

#include "protocol/json/traits.hpp"
#include "workspace/change.hpp"
#include "workspace/diff.hpp"

namespace subagentd {
namespace {

using Kind = FileVersion::Kind;

std::optional<std::string> content_of(const std::optional<FileVersion>& version) {
  return version ? std::optional(version->content) : std::nullopt;
}

bool is_binary(const std::optional<FileVersion>& version) {
  return version && version->content.find('\0') != std::string::npos;
}

}  // namespace

Result<std::optional<FileVersion>> read_version(const Place& place) {
  auto state = state_of(place);
  if (!state) return failure(state.error());
  if (!state->content) return std::nullopt;
  return FileVersion{std::move(*state->content), state->executable ? Kind::executable : Kind::file};
}

Result<void> write_version(const Place& place, const std::optional<FileVersion>& expected,
                           const std::optional<FileVersion>& wanted) {
  if (wanted && wanted->kind == Kind::link)
    return failure(ErrorCode::io_failed, "{} is a link, which is left to you.", place.shown);
  WantedState state;
  if (wanted) state = {wanted->content, wanted->kind == Kind::executable};
  return change_file(place, content_of(expected), state).map([](const auto&) {});
}

Result<std::string> diff_versions(std::string_view path, const std::optional<FileVersion>& before,
                                  const std::optional<FileVersion>& after) {
  if (is_binary(before) || is_binary(after)) return fmt::format("Binary file {} differs\n", path);
  auto diff = unified_diff(path, content_of(before), after ? std::string_view(after->content) : "");
  if (diff && !after) {
    const auto name = diff->find("\n+++ ") + 5;
    diff->replace(name, diff->find('\n', name) - name, "/dev/null");
  }
  if (diff && before && after && before->kind != after->kind) {
    constexpr auto modes = names("100644", "100755", "120000");
    diff->insert(0, fmt::format("old mode {}\nnew mode {}\n", modes.at(static_cast<std::size_t>(before->kind)),
                                modes.at(static_cast<std::size_t>(after->kind))));
  }
  return diff;
}

}  // namespace subagentd
