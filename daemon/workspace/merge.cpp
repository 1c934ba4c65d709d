#include "workspace/merge.hpp"

#include <algorithm>
#include <array>

#include "workspace/libgit2.hpp"

namespace subagentd {
namespace {

bool holds(std::string_view text, char byte) { return text.find(byte) != std::string_view::npos; }

git_merge_file_input input_of(const std::string& text) {
  return {.version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = text.data(), .size = text.size()};
}

std::optional<std::string> merge_lines(const std::array<std::string, 3>& texts) {
  start_libgit2();
  const auto base = input_of(texts[0]);
  const auto ours = input_of(texts[1]);
  const auto theirs = input_of(texts[2]);
  git_merge_file_result result{};
  std::optional<std::string> merged;
  if (git_merge_file(&result, &base, &ours, &theirs, nullptr) == 0 && result.automergeable != 0) {
    merged = std::string(std::string_view(result.ptr, result.len));
  }
  git_merge_file_result_free(&result);
  return merged;
}

std::optional<std::string> merge_text(std::array<std::string, 3> texts) {
  if (std::ranges::any_of(texts, [](const auto& text) { return holds(text, '\0'); })) return std::nullopt;
  if (std::ranges::any_of(texts, [](const auto& text) { return holds(text, '\n'); })) return merge_lines(texts);

  // libgit2 would take lines that end in a bare CR for one line.
  for (auto& text : texts) std::ranges::replace(text, '\r', '\n');
  auto merged = merge_lines(texts);
  if (merged) std::ranges::replace(*merged, '\n', '\r');
  return merged;
}

}  // namespace

Merged merge(const std::optional<FileVersion>& base, const std::optional<FileVersion>& ours,
             const std::optional<FileVersion>& theirs) {
  if (theirs == base || theirs == ours) return {ours};
  if (ours == base) return {theirs};
  if (!base || !ours || !theirs) return {.conflict = true};
  if (base->kind == FileVersion::Kind::link || ours->kind != base->kind || theirs->kind != base->kind) {
    return {.conflict = true};
  }
  auto text = merge_text({base->content, ours->content, theirs->content});
  if (!text) return {.conflict = true};
  return {FileVersion{std::move(*text), base->kind}};
}

}  // namespace subagentd
