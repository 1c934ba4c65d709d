#include "protocol/text.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {
namespace {

struct Hunk {
  std::string old_text;
  std::string new_text;
};

std::vector<Hunk> hunks_of(std::string_view diff) {
  std::vector<Hunk> hunks;
  char last_mark = ' ';
  while (!diff.empty()) {
    const auto line = text::take_until(diff, '\n');
    if (line.starts_with("@@")) hunks.emplace_back();
    if (hunks.empty() || line.empty() || line.starts_with("@@")) continue;
    const auto add = [&](std::string& side, char other_mark) {
      if (line[0] != '\\' && line[0] != other_mark) side.append(line.substr(1)).append("\n");
      if (line.starts_with("\\ No newline") && last_mark != other_mark && !side.empty()) side.pop_back();
    };
    add(hunks.back().old_text, '+');
    add(hunks.back().new_text, '-');
    last_mark = line[0];
  }
  return hunks;
}

}  // namespace

void write_location(JsonWriter& out, std::string_view path) {
  out.array("locations", [&] { out.object([&] { out.member("path", path); }); });
}

void write_text_content(JsonWriter& out, std::string_view text) {
  out.object([&] {
    out.member("type", "content");
    out.member("content", text_block(text));
  });
}

void write_session_content(JsonWriter& out, std::string_view session_id) {
  out.object([&] {
    out.member("type", "session");
    out.member("sessionId", session_id);
  });
}

void write_diff_content(JsonWriter& out, std::string_view path, std::optional<std::string_view> before,
                        std::string_view after) {
  out.object([&] {
    out.member("type", "diff");
    out.member("path", path);
    if (before) out.member("oldText", *before);
    out.member("newText", after);
  });
}

bool makes_file(std::string_view unified_diff) { return unified_diff.starts_with("--- /dev/null\n"); }

void write_hunks_content(JsonWriter& out, std::string_view path, std::string_view unified_diff) {
  for (const auto& [before, after] : hunks_of(unified_diff))
    write_diff_content(out, path, makes_file(unified_diff) ? std::nullopt : std::optional<std::string_view>(before),
                       after);
  if (const auto cut = unified_diff.rfind("\n\\ The diff is cut"); cut != std::string_view::npos) {
    write_text_content(out, unified_diff.substr(cut + 3));
  }
}

std::string fenced(std::string_view text) {
  std::size_t longest_run = 2;
  std::size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  return fmt::format("{0}\n{1}{2}{0}", std::string(longest_run + 1, '`'), text, text.ends_with('\n') ? "" : "\n");
}

}  // namespace subagentd::acp
