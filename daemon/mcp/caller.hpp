#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/task.hpp"

namespace subagentd::mcp {

/// What a server may need, while it works on a call, of whoever made it.
class Caller {
 public:
  /// Nothing if the user gave no answer. `stop` withdraws the question.
  virtual Task<std::optional<std::string>> ask(std::string question, std::vector<std::string> options,
                                               std::stop_token stop) = 0;
  virtual void show_progress(std::string_view line) = 0;

 protected:
  ~Caller() = default;
};

}  // namespace subagentd::mcp
