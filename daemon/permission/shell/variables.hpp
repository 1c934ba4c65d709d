#pragma once

#include <map>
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
  bool evaluates(std::string_view name) const { return evaluated_.contains(name); }
  /// A variable that is evaluated and may hold more than a number.
  std::optional<std::string> doubtful_variable() const;

 private:
  std::set<std::string, std::less<>> evaluated_;
  std::set<std::string, std::less<>> holding_text_;
};

/// The variables that a line sets to plain text before it does anything else, as in `file=a.c; cat $file`.
/// Their values are used on the guess that nothing changes them. If that proves wrong, the analysis starts over.
class Constants {
 public:
  void define(const Assignment& assignment);
  void note(const Assignment& assignment) { changed_ |= values_.contains(assignment.name); }
  /// Null unless it is a constant.
  const std::string* use(std::string_view name);

  bool were_used() const { return used_; }
  bool may_have_changed(const Arithmetic& arithmetic) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
  bool used_ = false;
  bool changed_ = false;
};

}  // namespace subagentd::permission::shell
