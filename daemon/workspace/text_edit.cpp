#include "workspace/text_edit.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

std::string to_lf(std::string_view text) { return text::replace_all(text, "\r\n", "\n"); }
std::string to_crlf(std::string_view text) { return text::replace_all(to_lf(text), "\n", "\r\n"); }

/// Whether the line that holds `at` ends in CRLF; for a last line with no end, the one before it.
bool has_crlf_at(std::string_view content, std::size_t at) {
  auto end = content.find('\n', at);
  if (end == std::string_view::npos) end = content.rfind('\n');
  return end != std::string_view::npos && end > 0 && content[end - 1] == '\r';
}

/// memmem, unlike string_view::find, takes linear time on any input.
std::size_t offset_in(std::string_view text, std::string_view wanted, std::size_t from) {
  const auto* found =
      static_cast<const char*>(memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size()));
  return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data());
}

/// Turns rising offsets into the LF form of a text into offsets into the text itself.
class OffsetMap {
 public:
  explicit OffsetMap(std::string_view content) : content_(content) {}

  std::size_t operator()(std::size_t lf_offset) {
    for (; lf_offset_ < lf_offset; ++lf_offset_) offset_ += content_.substr(offset_).starts_with("\r\n") ? 2 : 1;
    return offset_;
  }

 private:
  std::string_view content_;
  std::size_t offset_ = 0;
  std::size_t lf_offset_ = 0;
};

}  // namespace

Result<std::string> replace_text(std::string_view content, std::string_view old_text, std::string_view new_text,
                                 Occurrences occurrences) {
  if (old_text.empty()) return failure(ErrorCode::invalid_params, "\"old\" is empty. To make a whole file, use write.");
  const auto plain = to_lf(content);
  const auto wanted = to_lf(old_text);
  const auto first = offset_in(plain, wanted, 0);
  if (first == std::string::npos) {
    return failure(ErrorCode::not_found,
                   "The \"old\" text is not in the file. Read the file again and copy the text exactly, with its "
                   "indentation and without the line numbers.");
  }
  if (occurrences == Occurrences::only_one && offset_in(plain, wanted, first + 1) != std::string::npos) {
    return failure(ErrorCode::conflict,
                   "The \"old\" text occurs more than once. Include nearby lines to pick one, or set \"all\" to true.");
  }

  const auto with_lf = to_lf(new_text);
  const auto with_crlf = to_crlf(new_text);
  const bool adds_lines = with_lf != with_crlf;
  OffsetMap offset_of(content);
  std::string changed;
  std::size_t copied = 0;
  for (auto at = first; at != std::string::npos; at = offset_in(plain, wanted, at + wanted.size())) {
    const auto start = offset_of(at);
    changed.append(content.substr(copied, start - copied));
    changed.append(adds_lines && has_crlf_at(content, start) ? with_crlf : with_lf);
    copied = offset_of(at + wanted.size());
    if (changed.size() > max_edited_file_bytes) {
      return failure(ErrorCode::too_large, "The file would grow past {} MiB.", max_edited_file_bytes >> 20);
    }
  }
  return changed.append(content.substr(copied));
}

std::string in_style_of(std::string_view old_content, std::string_view new_content) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(old_content, '\n'));
  const bool mostly_crlf = (old_content.size() - to_lf(old_content).size()) * 2 > lines;
  const bool needs_mark =
      old_content.starts_with(text::byte_order_mark) && !new_content.starts_with(text::byte_order_mark);
  return std::string(needs_mark ? text::byte_order_mark : "") +
         (mostly_crlf ? to_crlf(new_content) : std::string(new_content));
}

}  // namespace subagentd
