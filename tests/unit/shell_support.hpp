#pragma once

#include <doctest/doctest.h>

#include <algorithm>

#include "permission/script.hpp"
#include "platform/run.hpp"
#include "protocol/text.hpp"

/// Command analysis with the real shfmt.
namespace subagentd::permission::testing {

inline Environment with_path(const std::string& path) { return Environment(protocol::Variables{{"PATH", path}}); }

inline const std::string system_path = "/usr/local/bin:/usr/bin:/bin";

inline Result<std::string> read_syntax(std::string_view text) {
  const Command shfmt{{"shfmt", "-ln", "bash", "--to-json"}, "/", with_path(system_path)};
  const auto finished = run_program(shfmt, text, std::chrono::seconds(60));
  REQUIRE(finished.has_value());
  if (finished->code != 0) return failure(ErrorCode::invalid_params, "{}", finished->errors);
  return finished->output;
}

inline Script analysed(std::string_view line) { return analyse(line, read_syntax); }

/// How surely a rule that denies `pattern` applies to a line.
inline Match denied(std::string_view pattern, std::string_view line) {
  auto strictest = Match::no;
  for (const auto& each : analysed(line).invocations)
    strictest = std::max(strictest, match_command_loosely(pattern, each));
  return strictest;
}

inline bool is_harmless(std::string_view line) {
  const auto script = analysed(line);
  return script.writes.empty() && std::ranges::all_of(script.invocations, &Invocation::harmless);
}

/// Checks each row of a table. A row is a line of it, in which ⏎ stands for a newline.
inline void for_each_row(std::string_view table, const std::function<void(const std::string&)>& check) {
  while (!table.empty()) {
    const auto row = text::replace_all(text::trim(text::take_until(table, '\n')), "⏎", "\n");
    INFO(row);
    if (!row.empty()) check(row);
  }
}

}  // namespace subagentd::permission::testing
