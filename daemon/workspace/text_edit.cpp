#include "workspace/text_edit.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"
#include "workspace/nearest_text.hpp"

namespace subagentd {
namespace {

constexpr auto npos = std::string_view::npos;

std::string to_lf(std::string_view text) { return text::replace_all(text, "\r\n", "\n"); }
std::string to_crlf(std::string_view text) { return text::replace_all(to_lf(text), "\n", "\r\n"); }

/// memmem, unlike string_view::find, takes linear time on any input.
std::size_t offset_in(std::string_view text, std::string_view wanted, std::size_t from) {
  const auto* found =
      static_cast<const char*>(memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size()));
  return found == nullptr ? npos : static_cast<std::size_t>(found - text.data());
}

/// Moves forward through a file's bytes and, in step, through the text that models are shown of them.
class Position {
 public:
  explicit Position(std::string_view bytes) : bytes_(bytes), line_end_(bytes.find('\n')) {}

  /// Gives the offset into the bytes.
  std::size_t move_to(std::size_t shown_offset) {
    while (shown_offset_ < shown_offset) {
      if (const auto byte = static_cast<unsigned char>(bytes_[offset_]); byte < 0x80 && byte != '\r') {
        ++shown_offset_;
        ++offset_;
        continue;
      }
      const auto rest = bytes_.substr(offset_);
      const auto length = text::character_length(rest);
      shown_offset_ += length == 0 ? text::replacement_character.size() : length;
      offset_ += rest.starts_with("\r\n") ? 2 : std::max<std::size_t>(length, 1);
    }
    return offset_;
  }

  /// Whether this line ends in CRLF; for a last line with no end, the one before it.
  bool is_on_crlf_line() {
    while (line_end_ < offset_) previous_line_end_ = std::exchange(line_end_, bytes_.find('\n', line_end_ + 1));
    const auto end = line_end_ == npos ? previous_line_end_ : line_end_;
    return end > 0 && bytes_[end - 1] == '\r';
  }

 private:
  std::string_view bytes_;
  std::size_t offset_ = 0;
  std::size_t shown_offset_ = 0;
  std::size_t line_end_;
  std::size_t previous_line_end_ = 0;
};

/// What takes the place of a part of the old text. The rest of that only says where, and keeps its bytes.
struct Splice {
  Splice(std::size_t from, std::size_t to, std::string_view text)
      : start(from), end(to), with_lf(text), with_crlf(to_crlf(text)), is_all_ascii(text::is_ascii(text)) {}

  /// Less what the two texts start with and end with in common.
  Splice narrowed(std::string_view old_text) const {
    std::string_view new_text = with_lf;
    const auto same_start = std::ranges::mismatch(old_text, new_text).in1 - old_text.begin();
    const auto head = text::head(old_text, static_cast<std::size_t>(same_start)).size();
    old_text.remove_prefix(head);
    new_text.remove_prefix(head);
    const auto same_end =
        std::mismatch(old_text.rbegin(), old_text.rend(), new_text.rbegin(), new_text.rend()).first - old_text.rbegin();
    const auto tail = same_end == 0 ? 0 : text::tail(old_text, static_cast<std::size_t>(same_end)).size();
    return {head, head + old_text.size() - tail, new_text.substr(0, new_text.size() - tail)};
  }

  std::size_t start;
  std::size_t end;
  std::string with_lf;
  std::string with_crlf;
  bool is_all_ascii;
};

/// A splice, where it lands in the file's bytes.
struct Patch {
  std::size_t start;
  std::size_t end;
  std::string_view inserted;
};

Failure cannot_encode(std::string_view new_text, std::string_view cure) {
  const bool copies_stand_in = new_text.find(text::replacement_character) != npos;
  return failure(ErrorCode::invalid_params,
                 "Nothing was written: the file is not UTF-8, and {}. {}, or have it converted first, as with iconv.",
                 copies_stand_in ? "\uFFFD would take the place of bytes that you were not shown"
                                 : "as its encoding is unknown only ASCII can be put in it",
                 cure);
}

Failure not_found(std::string_view shown, std::string_view wanted, Quoting quoting) {
  const auto nearest = quoting == Quoting::allowed ? nearest_text(shown, wanted) : std::nullopt;
  return failure(ErrorCode::not_found,
                 "The \"old\" text is not in the file. Copy it exactly, with its indentation and without the line "
                 "numbers. {}",
                 nearest.value_or("Read the file again."));
}

/// An edit of text that is UTF-8, or in some encoding that has ASCII's bytes for ASCII.
class Editor {
 public:
  Editor(std::string_view bytes, const TextEdit& edit)
      : bytes_(bytes),
        shown_(to_lf(as_shown(bytes))),
        wanted_(to_lf(edit.old_text)),
        whole_(0, wanted_.size(), to_lf(edit.new_text)),
        difference_(whole_.narrowed(wanted_)),
        occurrences_(edit.occurrences),
        inside_character_(is_utf8(bytes) ? std::vector<bool>() : offsets_inside_characters(bytes)) {}

  Result<Rewritten> run(Quoting quoting) const {
    if (offset_in(shown_, wanted_, 0) == npos) return not_found(shown_, wanted_, quoting);
    if (!inside_character_.empty() && !difference_.is_all_ascii) {
      return cannot_encode(difference_.with_lf, "Make smaller edits that change only ASCII text");
    }
    Position position(bytes_);
    std::string changed;
    std::size_t copied = 0;
    std::size_t replaced = 0;
    std::size_t skipped = 0;
    for (auto at = offset_in(shown_, wanted_, 0); at != npos; at = offset_in(shown_, wanted_, at + wanted_.size())) {
      const auto patch = patch_at(at, position);
      if (!patch) {
        ++skipped;
        continue;
      }
      if (occurrences_ == Occurrences::only_one && (replaced > 0 || overlaps_another(at))) return ambiguous();
      ++replaced;
      changed.append(bytes_.substr(copied, patch->start - copied)).append(patch->inserted);
      copied = patch->end;
      if (changed.size() + bytes_.size() - copied > max_edited_file_bytes) {
        return failure(ErrorCode::too_large, "The file would grow past {} MiB.", max_edited_file_bytes >> 20);
      }
    }
    if (replaced == 0) {
      return failure(ErrorCode::not_found,
                     "Nothing was written: the file is not UTF-8, and the change may begin or end in the middle of a "
                     "character. Change the whole word, or have the file converted first, as with iconv.");
    }
    changed.append(bytes_.substr(copied));
    return Rewritten{std::move(changed), remark_on(skipped)};
  }

 private:
  /// Nothing if the match at that offset of the shown text may take in only a part of a character.
  std::optional<Patch> patch_at(std::size_t at, Position& position) const {
    const auto match_start = position.move_to(at);
    const auto form = position.is_on_crlf_line() ? &Splice::with_crlf : &Splice::with_lf;
    const auto start = position.move_to(at + difference_.start);
    const auto end = position.move_to(at + difference_.end);
    const Patch narrow{start, end, difference_.*form};
    const Patch wide{match_start, position.move_to(at + whole_.end), whole_.*form};
    if (inside_character_.empty()) return narrow;

    if (inside_character_[match_start] && text::is_ascii(bytes_.substr(match_start, 1))) return std::nullopt;
    const auto is_clean = [&](const Patch& patch) {
      return !inside_character_[patch.start] && !inside_character_[patch.end];
    };
    if (is_clean(narrow)) return narrow;
    return whole_.is_all_ascii && is_clean(wide) ? std::optional(wide) : std::nullopt;
  }

  bool overlaps_another(std::size_t at) const { return offset_in(shown_, wanted_, at + 1) < at + wanted_.size(); }

  static Failure ambiguous() {
    return failure(ErrorCode::conflict,
                   R"(The "old" text occurs more than once. Include nearby lines to pick one, or set "all" to true.)");
  }

  static std::string remark_on(std::size_t skipped) {
    if (skipped == 0) return "";
    return fmt::format("The file is not UTF-8. Matches left alone, as they may be part of another character: {}.",
                       skipped);
  }

  std::string_view bytes_;
  std::string shown_;
  std::string wanted_;
  Splice whole_;
  Splice difference_;
  Occurrences occurrences_;
  std::vector<bool> inside_character_;  ///< Empty for UTF-8.
};

Result<Rewritten> in_style_of(std::string_view old_text, std::string_view new_text) {
  if (is_binary(old_text)) return Rewritten{std::string(new_text)};
  if (!text::is_ascii(new_text) && !is_utf8(old_text))
    return cannot_encode(new_text, "Use edit to change its ASCII text");
  const auto lines = static_cast<std::size_t>(std::ranges::count(old_text, '\n'));
  const bool mostly_crlf = (old_text.size() - to_lf(old_text).size()) * 2 > lines;
  const bool needs_mark = old_text.starts_with(text::byte_order_mark) && !new_text.starts_with(text::byte_order_mark);
  return Rewritten{std::string(needs_mark ? text::byte_order_mark : "") +
                   (mostly_crlf ? to_crlf(new_text) : std::string(new_text))};
}

/// Lets `change` work on UTF-8 if the file is UTF-16. What is well-formed converts back to the very same bytes.
Result<Rewritten> through_utf8(std::string_view bytes, const auto& change) {
  const auto decoded = decode_utf16(bytes);
  if (!decoded || is_binary(*decoded)) return change(bytes);
  return change(*decoded).and_then([&](Rewritten changed) -> Result<Rewritten> {
    if (!changed.bytes.starts_with(text::byte_order_mark)) changed.bytes.insert(0, text::byte_order_mark);
    auto encoded = encode_utf16_like(bytes, changed.bytes);
    if (!encoded) return failure(ErrorCode::invalid_params, "The text cannot be written as UTF-16, which the file is.");
    return Rewritten{std::move(*encoded), std::move(changed.remark)};
  });
}

}  // namespace

Result<Rewritten> replace_text(std::string_view bytes, const TextEdit& edit, Quoting quoting) {
  if (edit.old_text.empty()) {
    return failure(ErrorCode::invalid_params, "\"old\" is empty. To make a whole file, use write.");
  }
  return through_utf8(bytes, [&](std::string_view text) -> Result<Rewritten> {
    if (is_binary(text)) return failure(ErrorCode::invalid_params, "The file is binary, and cannot be edited as text.");
    return Editor(text, edit).run(quoting);
  });
}

Result<Rewritten> replace_whole(std::string_view bytes, std::string_view new_text) {
  return through_utf8(bytes, [&](std::string_view text) { return in_style_of(text, new_text); });
}

}  // namespace subagentd
