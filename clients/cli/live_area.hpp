#pragma once

#include <optional>
#include <string>
#include <vector>

namespace subagentd::cli {

using Lines = std::vector<std::string>;

/// Lines that are each narrower than the screen, and fewer than its rows: what scrolls off cannot be erased again.
struct Frame {
  struct Place {
    std::size_t row = 0;
    std::size_t column = 0;
  };

  Lines lines;
  std::optional<Place> cursor;  ///< Default: under the last line.
};

/// The last lines of the terminal on standard error, which are redrawn in place. What is above them stays as it is.
class LiveArea {
 public:
  /// `lasting` is whole lines, which go above the area for good.
  void draw(const Frame& frame, std::string_view lasting = "");
  void erase() { draw({}); }
  /// Leaves what is drawn to stand. The next frame begins at the cursor.
  void forget();

 private:
  std::string drawn_;
  std::vector<std::size_t> widths_above_cursor_;
  std::size_t cursor_column_ = 0;
};

}  // namespace subagentd::cli
