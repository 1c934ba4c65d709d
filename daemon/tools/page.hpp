#pragma once

#include "tools/tool.hpp"

namespace subagentd::tools {

/// One page of results that come in the same order each time, so that the model can ask for the next.
class Page {
 public:
  static constexpr std::string_view about_offset = "How many results to skip.";

  Page(std::optional<std::int64_t> offset, std::int64_t max_lines)
      : offset_(std::max<std::int64_t>(offset.value_or(0), 0)), max_lines_(max_lines) {}

  void add(std::string_view line) {
    if (seen_ >= offset_) {
      cut_ = cut_ || seen_ - offset_ == max_lines_ || text_.size() + line.size() > max_output_bytes;
      if (cut_) return;
      text_.append(line).append("\n");
    }
    ++seen_;
  }

  bool is_full() const { return cut_; }
  bool is_empty() const { return seen_ == 0; }

  std::string text(std::string_view if_none) const {
    if (seen_ == 0) return std::string(if_none);
    if (text_.empty()) return fmt::format("[There are only {} results.]", seen_);
    if (!cut_) return text_;
    return fmt::format("{}[There are more. Narrow the request, or repeat it with offset {}.]", text_, seen_);
  }

 private:
  std::int64_t offset_;
  std::int64_t max_lines_;
  std::int64_t seen_ = 0;
  bool cut_ = false;
  std::string text_;
};

}  // namespace subagentd::tools
