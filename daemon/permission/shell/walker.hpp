#pragma once

#include "permission/shell/analysis.hpp"
#include "protocol/json/value.hpp"

namespace subagentd::permission::shell {

/// Reads shfmt's tree of one text, and tells the analysis what bash would do.
///
/// A node that it does not know is an unknown command, and so is each form that shfmt and bash read differently.
/// Operators come from the source, since shfmt's numbers for them change between versions.
class Walker {
 public:
  Walker(Analysis& analysis, std::string_view source) : analysis_(analysis), source_(source) {}

  Outcome file(Json root, const Context& context);

 private:
  // statements.cpp
  Outcome statements(Json list, Context context);
  Outcome statement(Json node, const Context& context);
  Outcome command(Json node, const Context& context);
  Outcome call(Json node, const Context& context);
  Outcome binary(Json node, const Context& context);
  Outcome declaration(Json node, const Context& context);
  Folders branches(Json node, const Context& context);
  Folders cases(Json node, Context context);
  Folders loop(Json node, const Context& context);
  void test(Json node, const Context& context);
  Assignment assignment(Json node, const Context& context);
  void define_constant(Json node, const Assignment& assignment);
  void check_comments(Json node);

  // expansions.cpp
  enum class Quoting : std::uint8_t { none, double_quotes, here_document };
  std::vector<Argument> word(Json node, const Context& context);
  /// For a word whose value does not matter: finds the commands in it.
  void scan(Json node, const Context& context, Quoting quoting = Quoting::none);
  void part(Json node, WordBuilder& builder, Quoting quoting, const Context& context);
  void parameter(Json node, WordBuilder& builder, Quoting quoting, const Context& context);
  void backquotes(Json node, Quoting quoting, const Context& context);
  void subscript(Json index);

  // redirects.cpp
  void redirect(Json node, const Context& context);
  void open_file(std::string_view operation, const Argument& target, const Context& context);
  void here_document(Json node, bool strips_tabs, const Context& context);

  std::size_t offset(Json position) const {
    return std::min(static_cast<std::size_t>(position["Offset"].integer().value_or(0)), source_.size());
  }
  std::string_view source_from(Json position) const { return source_.substr(offset(position)); }
  std::string_view source_of(Json node) const {
    return source_from(node["Pos"]).substr(0, offset(node["End"]) - offset(node["Pos"]));
  }
  void give_up_on(Json node) { analysis_.run_unknown(source_of(node)); }

  Analysis& analysis_;
  std::string_view source_;
  bool outermost_ = false;            ///< A nested text may run in a shell that has none of the line's variables.
  std::size_t end_of_constants_ = 0;  ///< All of the source before it only defines them.
};

}  // namespace subagentd::permission::shell
