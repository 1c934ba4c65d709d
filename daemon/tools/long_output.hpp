#pragma once

#include "platform/fd.hpp"
#include "tools/tool.hpp"

namespace subagentd::tools {

/// Output that cannot be had again by asking again, such as a command's. The model gets its start and its end, and
/// the name of a file that holds the whole.
class LongOutput {
 public:
  static constexpr std::size_t max_saved_bytes = 64 << 20;

  explicit LongOutput(std::string spill_file) : spill_file_(std::move(spill_file)) {}

  Task<> append(std::string_view bytes);
  std::string text() const;

 private:
  Result<void> save(std::string_view bytes);

  std::string spill_file_;
  Fd spill_;
  std::optional<Error> spill_error_;
  std::string kept_;  ///< All of it until it is too long; then its start, and what came last.
  std::size_t total_bytes_ = 0;
};

}  // namespace subagentd::tools
