#pragma once

#include <set>

#include "permission/shell/effects.hpp"

namespace subagentd::permission::shell {

/// What setting a variable can lead to.
enum class Influence : std::uint8_t { none, on_programs, runs_code };
Influence influence_of(const Assignment& assignment);

/// Arithmetic evaluates the value of each variable in it, and so runs any command that stands there in a subscript.
/// This tells whether a script can get such a value in, whatever the order of its parts.
class Arithmetic {
 public:
  void note(const Assignment& assignment);
  /// False if the expression has more than numbers, operators and the script's own variables.
  [[nodiscard]] bool note_expression(std::string_view source);
  /// A variable that is evaluated and may hold more than a number.
  std::optional<std::string> doubtful_variable() const;

 private:
  std::set<std::string, std::less<>> evaluated_;
  std::set<std::string, std::less<>> holding_text_;
};

}  // namespace subagentd::permission::shell
