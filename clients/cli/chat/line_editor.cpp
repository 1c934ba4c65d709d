#include "cli/chat/line_editor.hpp"

#include <fcntl.h>
#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "cli/terminal.hpp"
#include "protocol/deferred.hpp"

namespace subagentd::cli::chat {
namespace {

constexpr int remembered_lines = 1000;
constexpr std::size_t longest_remembered_bytes = 16 << 10;
/// libedit keeps no more than this of a draft while it shows the history.
constexpr std::size_t longest_kept_draft = 1000;

constexpr std::string_view line_above = "\x1b[A";
constexpr std::string_view line_below = "\x1b[B";

constexpr std::pair<std::string_view, const char*> bindings[] = {
    {keys::left, "ed-prev-char"},
    {keys::right, "ed-next-char"},
    {keys::word_left, "ed-prev-word"},
    {keys::word_right, "em-next-word"},
    {keys::up, "ed-prev-history"},
    {keys::down, "ed-next-history"},
    {line_above, "ed-prev-line"},
    {line_below, "ed-next-line"},
    {keys::backspace, "em-delete-prev-char"},
    {keys::erase, "ed-delete-next-char"},
    {keys::end_of_input, "ed-delete-next-char"},
    {"\x0b", "ed-kill-line"},
    {"\x15", "em-kill-line"},
    {"\x17", "ed-delete-prev-word"},
    {"\x19", "em-yank"},
    {"\x1b\x7f", "ed-delete-prev-word"},
    {"\033d", "em-delete-next-word"},
};

SUBAGENTD_DEFER(libedit, el_init_fd);
SUBAGENTD_DEFER(libedit, el_end);
SUBAGENTD_DEFER(libedit, el_set);
SUBAGENTD_DEFER(libedit, el_reset);
SUBAGENTD_DEFER(libedit, el_push);
SUBAGENTD_DEFER(libedit, el_wgets);
SUBAGENTD_DEFER(libedit, el_line);
SUBAGENTD_DEFER(libedit, el_cursor);
SUBAGENTD_DEFER(libedit, el_insertstr);
SUBAGENTD_DEFER(libedit, el_deletestr);
SUBAGENTD_DEFER(libedit, history_init);
SUBAGENTD_DEFER(libedit, history_end);
SUBAGENTD_DEFER(libedit, history);

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

int no_more_keys(EditLine* /*editor*/, wchar_t* /*key*/) { return 0; }

int characters_in(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

class Libedit final : public LineEditor {
 public:
  /// It edits only on a terminal, whose modes it sets, so it is given one that leads nowhere.
  Libedit(File terminal, File nowhere, std::string history_file)
      : terminal_(std::move(terminal)), nowhere_(std::move(nowhere)), file_(std::move(history_file)) {
    const int descriptor = fileno(terminal_.get());
    editor_ =
        el_init_fd("subagentd", terminal_.get(), nowhere_.get(), nowhere_.get(), descriptor, descriptor, descriptor);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_GETCFN, no_more_keys);
    el_set(editor_, EL_HIST, chat::history.get(), history_);
    el_set(editor_, EL_UNBUFFERED, 1);
    for (const auto& [key, function] : bindings) el_set(editor_, EL_BIND, std::string(key).c_str(), function, nullptr);
    ask_history(H_SETSIZE, remembered_lines);
    ask_history(H_SETUNIQUE, 1);
    ask_history(H_LOAD, file_.c_str());
  }

  ~Libedit() override {
    el_end(editor_);
    history_end(history_);
  }

  Result<void> take(const Key& key) override {
    if (key == keys::home) {  // libedit's own go to the ends of the whole text, and not of the line.
      const auto before = before_cursor();
      el_cursor(editor_, -characters_in(before.substr(before.rfind('\n') + 1)));
    } else if (key == keys::end) {
      const auto cursor = before_cursor().size();
      const auto after = text().substr(cursor);
      el_cursor(editor_, characters_in(after.substr(0, after.find('\n'))));
    } else if (!key.is_text) {
      press(meaning_of(key.bytes));
    } else if (key.bytes.size() > Key::longest_character && text().size() + key.bytes.size() > max_bytes) {
      return failure(ErrorCode::too_large, "A prompt here has at most {} KiB. Put that in a file, and name it with #.",
                     max_bytes >> 10);
    } else {
      replace(0, key.bytes);
    }
    return {};
  }

  void replace(std::size_t bytes, const std::string& text) override {
    if (bytes > 0) {
      const auto before = before_cursor();
      el_deletestr(editor_, characters_in(before.substr(before.size() - bytes)));
    }
    el_insertstr(editor_, text.c_str());
  }

  void set_text(const std::string& text) override {
    el_reset(editor_);
    replace(0, harmless(text));
  }

  std::string_view text() override {
    const auto* line = el_line(editor_);
    return {line->buffer, line->lastchar};
  }

  std::string_view before_cursor() override {
    const auto* line = el_line(editor_);
    return {line->buffer, line->cursor};
  }

  void remember(const std::string& line) override {
    if (line.size() > longest_remembered_bytes) return;
    if (access(file_.c_str(), R_OK) == 0) ask_history(H_CLEAR);
    ask_history(H_LOAD, file_.c_str());  // Another chat may have added to it.
    ask_history(H_ENTER, line.c_str());
    const auto next = fmt::format("{}.{}", file_, getpid());
    if (ask_history(H_SAVE, next.c_str()) < 0 || rename(next.c_str(), file_.c_str()) != 0) unlink(next.c_str());
  }

  std::vector<std::string> history() override {
    std::vector<std::string> lines;
    for (int step = H_FIRST; ask_history(step) == 0; step = H_NEXT) lines.emplace_back(entry_.str);
    return lines;
  }

 private:
  int ask_history(int operation, auto... arguments) {
    return chat::history(history_, &entry_, operation, arguments...);
  }

  /// In a text of several lines, the arrows leave it only at its edges.
  std::string_view meaning_of(std::string_view key) {
    if (key != keys::up && key != keys::down) return key;
    const auto cursor = before_cursor().size();
    const std::string draft(text());
    if (key == keys::up && draft.find('\n') < cursor) return line_above;
    if (key == keys::down && draft.find('\n', cursor) != std::string::npos) return line_below;
    return draft.size() <= longest_kept_draft || std::ranges::count(history(), draft) > 0 ? key : "";
  }

  void press(std::string_view key) {
    if (std::ranges::none_of(bindings, [&](const auto& binding) { return binding.first == key; })) return;
    int count = 0;
    el_push(editor_, std::string(key).c_str());
    el_wgets(editor_, &count);
  }

  File terminal_;
  File nowhere_;
  std::string file_;
  History* history_ = history_init();
  HistEvent entry_{};
  EditLine* editor_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<LineEditor>> LineEditor::open(std::string history_file) {
  use_utf8();
  File terminal(fdopen(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "r"), fclose);
  File nowhere(fopen("/dev/null", "we"), fclose);
  if (!terminal || !nowhere)
    return failure(ErrorCode::io_failed, "Cannot open a pseudo-terminal: {}.", std::generic_category().message(errno));
  return std::make_unique<Libedit>(std::move(terminal), std::move(nowhere), std::move(history_file));
}

}  // namespace subagentd::cli::chat
