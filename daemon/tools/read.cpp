#include <algorithm>

#include "base/loop.hpp"
#include "tools/define.hpp"
#include "tools/image.hpp"
#include "workspace/change.hpp"
#include "workspace/encoding.hpp"
#include "workspace/text_edit.hpp"

namespace subagentd::tools {
namespace {

constexpr std::int64_t default_lines = 2000;
constexpr std::size_t chunk_bytes = 64 << 10;
constexpr std::string_view not_utf8_note = "[The file is not UTF-8: \uFFFD stands for a byte that cannot be shown.]";

/// Walks a file of any size in bounded memory.
class Cursor {
 public:
  Cursor(files::OpenFile file, std::stop_token stop) : file_(std::move(file)), stop_(std::move(stop)) {}

  /// Walks this text in place of the file.
  void substitute(std::string text) {
    buffer_ = std::move(text);
    start_ = 0;
    ended_ = true;
  }

  /// At least `bytes` of what lies ahead, unless the file ends first.
  std::string_view ahead(std::size_t bytes = 1) {
    while (buffer_.size() - start_ < bytes && !ended_) {
      buffer_.erase(0, std::exchange(start_, 0));
      const auto size = static_cast<std::size_t>(file_.stamp.size);
      auto count = files::read_some(file_.fd, buffer_, std::clamp<std::size_t>(size + 1, 256, chunk_bytes));
      if (stop_.stop_requested()) count = failure(ErrorCode::cancelled, "Cancelled.");
      if (!count) error_ = count.error();
      // To get less than was asked for, and just what was expected, is to have reached the end.
      ended_ = count.value_or(0) == 0 || (*count == size && size < chunk_bytes && buffer_.size() == size);
    }
    return std::string_view(buffer_).substr(start_);
  }

  void skip(std::size_t bytes) { start_ += bytes; }

  /// Moves along the line by at most `bytes`, and past its end if that comes first. Says whether it did.
  bool skip_in_line(std::size_t bytes) {
    while (bytes > 0 && !ahead().empty()) {
      const auto part = ahead().substr(0, bytes);
      const auto end = part.find('\n');
      skip(end == std::string_view::npos ? part.size() : end + 1);
      if (end != std::string_view::npos) return true;
      bytes -= part.size();
    }
    return bytes > 0;
  }

  const std::optional<Error>& error() const { return error_; }

 private:
  files::OpenFile file_;
  std::stop_token stop_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool ended_ = false;
  std::optional<Error> error_;
};

struct Read final : Call {
  std::string path;
  std::optional<std::int64_t> offset;
  std::optional<std::int64_t> limit;
  std::optional<std::int64_t> column;

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("offset", self.offset, "First line, from 1.");
    field("limit", self.limit, "How many lines.");
    field("column", self.column, "Only to go on with a line that was cut.");
  }

  std::optional<std::string> target_path() const override { return path; }
  std::string title(const Place& place) const override { return "Read " + place.shown; }

  Result<void> check() const {
    if (offset.value_or(0) >= 0 && limit.value_or(1) >= 1 && column.value_or(0) >= 0) return {};
    return failure(ErrorCode::invalid_params, R"("offset", "limit" and "column" must be 1 or more.)");
  }

  Task<Result<Outcome>> run(const Context& context) override {
    const auto job = [&] { return read_file(context); };
    co_return co_await loop::offload(job);
  }

 private:
  std::int64_t first_line() const { return std::max<std::int64_t>(offset.value_or(1), 1); }
  std::int64_t first_column() const { return std::max<std::int64_t>(column.value_or(1), 1); }

  Result<Outcome> read_file(const Context& context) const {
    auto file = files::open_regular(context.place.absolute, files::Links::refuse);
    if (!file && file.error().code != ErrorCode::not_found) return failure(file.error());
    if (!file) return failure(ErrorCode::not_found, "{} Use list or glob to find the file.", file.error().message);
    const auto stamp = file->stamp;
    Cursor cursor(std::move(*file), context.stop);
    const bool is_small = std::cmp_less_equal(stamp.size, max_hashed_bytes);
    auto version = version_of(stamp, cursor.ahead(is_small ? max_hashed_bytes : chunk_bytes));
    auto outcome = show(cursor, static_cast<std::size_t>(stamp.size));
    if (const auto& error = cursor.error()) return failure(*error);
    if (outcome) outcome->saw = protocol::Sighting{context.place.absolute, std::move(version)};
    return outcome;
  }

  Result<Outcome> show(Cursor& cursor, std::size_t size) const {
    if (is_image(cursor.ahead())) return show_image(cursor.ahead(max_image_bytes + 1));
    if (has_utf16_mark(cursor.ahead()) && size <= max_edited_file_bytes) {
      if (auto text = decode_utf16(cursor.ahead(size))) cursor.substitute(std::move(*text));
    }
    if (is_binary(cursor.ahead())) {
      return failure(ErrorCode::invalid_params, "The file is binary ({} bytes), and cannot be shown as text.", size);
    }
    if (auto found = seek(cursor); !found) return failure(found.error());
    auto lines = numbered_lines(cursor, max_output_bytes);
    if (is_utf8(lines)) return completed(std::move(lines));
    lines = as_shown(lines);
    if (lines.size() > max_output_bytes)
      lines = as_shown(numbered_lines(cursor, max_output_bytes / text::replacement_character.size()));
    return completed(lines + (lines.ends_with('\n') ? "" : "\n") + std::string(not_utf8_note));
  }

  Result<void> seek(Cursor& cursor) const {
    if (cursor.ahead().starts_with(text::byte_order_mark)) cursor.skip(text::byte_order_mark.size());
    for (std::int64_t line = 1; line < first_line(); ++line) {
      cursor.skip_in_line(SIZE_MAX);
      if (cursor.ahead().empty()) return failure(ErrorCode::invalid_params, "The file ends at line {}.", line);
    }
    if (cursor.skip_in_line(static_cast<std::size_t>(first_column() - 1))) {
      return failure(ErrorCode::invalid_params, "Line {} ends before column {}.", first_line(), first_column());
    }
    return {};
  }

  std::string numbered_lines(Cursor& cursor, std::size_t max_bytes) const {
    auto rest = cursor.ahead(max_bytes + 2);
    if (rest.empty()) return "[The file is empty.]";
    std::string out;
    out.reserve(std::min(rest.size(), max_bytes) * 5 / 4);
    for (auto line = first_line(); !rest.empty(); ++line) {
      auto content = text::take_until(rest, '\n');
      if (content.ends_with('\r')) content.remove_suffix(1);
      const bool fits = out.size() + content.size() <= max_bytes;
      if (!fits && out.empty()) {
        content = text::head(content, max_bytes);
        return fmt::format("{0}\t{1}\n[Line {0} is cut. For the rest, read with offset {0} and column {2}.]", line,
                           content, first_column() + std::ssize(content));
      }
      // Each line adds more to the output than it takes from the file, so `rest` cannot run out early.
      if (!fits || line - first_line() == limit.value_or(default_lines)) {
        return out += fmt::format("[The file goes on. For the rest, read with offset {}.]", line);
      }
      out.append(fmt::format_int(line).c_str()).append("\t").append(content).append("\n");
    }
    return out;
  }
};

}  // namespace

Tool read_tool() {
  auto tool = define<Read>("read", protocol::ToolKind::read,
                           "Reads a text file or an image. Each line comes after its number and a tab.");
  tool.opens_only_target = true;
  return tool;
}

}  // namespace subagentd::tools
