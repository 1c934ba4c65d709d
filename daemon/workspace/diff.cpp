#include "workspace/diff.hpp"

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"
#include "workspace/libgit2.hpp"

namespace subagentd {
namespace {

int on_hunk(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* out) {
  *static_cast<std::string*>(out) +=
      fmt::format("@@ -{},{} +{},{} @@\n", hunk->old_start, hunk->old_lines, hunk->new_start, hunk->new_lines);
  return 0;
}

int on_line(const git_diff_delta* /*delta*/, const git_diff_hunk* /*hunk*/, const git_diff_line* line, void* out) {
  auto& diff = *static_cast<std::string*>(out);
  // The other origins are "\ No newline at end of file", which brings its own mark.
  if (line->origin == ' ' || line->origin == '+' || line->origin == '-') diff += line->origin;
  diff.append(line->content, line->content_len);
  return diff.size() > max_diff_bytes ? 1 : 0;
}

}  // namespace

Result<std::string> unified_diff(std::string_view path, const std::optional<std::string>& before,
                                 std::string_view after) {
  start_libgit2();
  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT;  // One NUL must not hide a change from the user who approves it.

  const auto name = text::replace_all(path.substr(path.starts_with('/') ? 1 : 0), "\n", "\\n");
  auto diff = fmt::format("--- {}\n+++ b/{}\n", before ? "a/" + name : "/dev/null", name);
  auto old = before ? std::string_view(*before) : "";
  // A change of encoding must show, so both are decoded or neither is.
  const auto old_text = decode_utf16(old);
  const auto new_text = decode_utf16(after);
  if ((old_text || old.empty()) && (new_text || after.empty())) {
    if (old_text) old = *old_text;
    if (new_text) after = *new_text;
  }
  const int outcome = git_diff_buffers(old.data(), old.size(), nullptr, after.data(), after.size(), nullptr, &options,
                                       nullptr, nullptr, on_hunk, on_line, &diff);
  if (diff.size() > max_diff_bytes) {
    return fmt::format("{}\n\\ The diff is cut here, at {} MiB.\n", text::head(diff, max_diff_bytes),
                       max_diff_bytes >> 20);
  }
  if (outcome != 0) return failure(ErrorCode::internal, "Cannot compare the two versions of {}.", path);
  return diff;
}

}  // namespace subagentd
