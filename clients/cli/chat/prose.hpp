#pragma once

#include <string>

namespace subagentd::cli::chat {

/// Lays out one message of a model while it arrives: broken between words, and with a little of its Markdown shown in
/// colour. Code is not broken, so that it can be copied.
class Prose {
 public:
  /// These two give the rows that will not change any more.
  std::string add(std::string_view piece);
  std::string finish();

  /// All that was added, as it came.
  const std::string& source() const { return source_; }
  /// The row that is still growing. Empty if there is none.
  std::string last_row() const;

 private:
  /// What the start of a line says about all its rows.
  struct Shape {
    bool is_code = false;
    bool is_fence = false;
    bool is_heading = false;
    std::size_t hanging_indent = 0;
  };

  Shape shape() const;
  std::string row_of(std::string_view text, const Shape& shape) const;
  std::string take_rows(bool line_is_whole);

  std::string source_;
  std::string line_;  ///< Measurable, and without its finished rows.
  Shape shape_;       ///< Set once a row of the line is out.
  bool line_is_begun_ = false;
  bool in_fence_ = false;
  bool has_rows_ = false;
  bool owes_empty_row_ = false;
};

}  // namespace subagentd::cli::chat
