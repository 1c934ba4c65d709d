#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/error.hpp"

namespace subagentd {

/// A path pattern: `*`, `?` and `[a-z]` within a name, `**` for any number of folders, `{a,b}` for alternatives.
/// One with no slash matches a file's name in any folder.
class Glob {
 public:
  static constexpr std::size_t max_bytes = 1024;
  static constexpr std::size_t max_alternatives = 256;

  static Result<Glob> parse(std::string_view pattern);

  bool matches(std::string_view relative_path) const;

 private:
  using Segments = std::vector<std::string>;
  std::vector<Segments> alternatives_;
};

}  // namespace subagentd
