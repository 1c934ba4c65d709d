#include "workspace/diff.hpp"

#include <algorithm>

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"
#include "workspace/libgit2.hpp"

namespace subagentd {
namespace {

/// Far more than a hunk's context, since a change among lines that repeat may be shown some way off.
constexpr int margin_lines = 100;

struct Output {
  std::string diff;
  std::ptrdiff_t lines_skipped = 0;
};

/// Cuts off most of the lines that both begin with and end with, and says how many went from the start.
/// libgit2 would hash them all.
std::ptrdiff_t narrow(std::string_view& before, std::string_view& after) {
  auto start = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  for (int line = 0; line <= margin_lines && start != std::string_view::npos; ++line)
    start = before.substr(0, start).rfind('\n');
  const auto head = before.substr(0, start == std::string_view::npos ? 0 : start + 1);
  before.remove_prefix(head.size());
  after.remove_prefix(head.size());

  const auto same_end =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  auto tail = before.substr(before.size() - static_cast<std::size_t>(same_end));
  // The first margin may be within the common end too.
  for (int line = 0; line <= 2 * margin_lines; ++line) text::take_until(tail, '\n');
  before.remove_suffix(tail.size());
  after.remove_suffix(tail.size());
  return std::ranges::count(head, '\n');
}

int on_hunk(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* out) {
  auto& [diff, skipped] = *static_cast<Output*>(out);
  diff += fmt::format("@@ -{},{} +{},{} @@\n", hunk->old_start + skipped, hunk->old_lines, hunk->new_start + skipped,
                      hunk->new_lines);
  return 0;
}

int on_line(const git_diff_delta* /*delta*/, const git_diff_hunk* /*hunk*/, const git_diff_line* line, void* out) {
  auto& diff = static_cast<Output*>(out)->diff;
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
  Output output{fmt::format("--- {}\n+++ b/{}\n", before ? "a/" + name : "/dev/null", name)};
  auto old = before ? std::string_view(*before) : "";
  // A change of encoding must show, so both are decoded or neither is.
  const auto old_text = decode_utf16(old);
  const auto new_text = decode_utf16(after);
  if ((old_text || old.empty()) && (new_text || after.empty())) {
    if (old_text) old = *old_text;
    if (new_text) after = *new_text;
  }
  output.lines_skipped = narrow(old, after);
  const int outcome = git_diff_buffers(old.data(), old.size(), nullptr, after.data(), after.size(), nullptr, &options,
                                       nullptr, nullptr, on_hunk, on_line, &output);
  auto& diff = output.diff;
  if (diff.size() > max_diff_bytes) {
    return fmt::format("{}\n\\ The diff is cut here, at {} MiB.\n", text::head(diff, max_diff_bytes),
                       max_diff_bytes >> 20);
  }
  if (outcome != 0) return failure(ErrorCode::internal, "Cannot compare the two versions of {}.", path);
  return std::move(diff);
}

}  // namespace subagentd
