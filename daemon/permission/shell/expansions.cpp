#include "permission/shell/walker.hpp"

namespace subagentd::permission::shell {
namespace {

using Kind = Argument::Kind;

/// Whether bash would find a substitution in what shfmt took for plain text.
bool hides_substitution(std::string_view literal, bool quoted) {
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const auto next = literal.substr(at, 2);
    if (next[0] == '`' || among(next, quoted ? "$( ${ $[" : "$( ${ $[ <( >(")) return true;
    if (next[0] == '\\') ++at;
  }
  return false;
}

}  // namespace

std::vector<Argument> Walker::word(Json node, const Context& context) {
  const auto written = source_of(node);
  const auto parts = node["Parts"].items();
  WordBuilder builder;
  for (const Json each : parts) part(each, builder, Quoting::none, context);
  if (parts.size() == 1 && parts[0]["Type"].string() == "ProcSubst") {
    return {{std::string(written), Kind::one, true, std::string(stream_bound)}};
  }
  auto arguments = builder.expand(written);
  if (arguments && !written.starts_with('#') && !source_from(node["End"]).starts_with('#'))
    return std::move(*arguments);
  give_up_on(node);
  return {{std::string(written), Kind::any}};
}

void Walker::scan(Json node, const Context& context, Quoting quoting) {
  WordBuilder builder;
  for (const Json each : node["Parts"].items()) part(each, builder, quoting, context);
  if (quoting == Quoting::none && !builder.expand({})) give_up_on(node);
}

void Walker::part(Json node, WordBuilder& builder, Quoting quoting, const Context& context) {
  const auto type = node["Type"].string();
  const auto value = node["Value"].string();
  const bool quoted = quoting != Quoting::none;
  const bool dollar = node["Dollar"].boolean().value_or(false);
  if (type == "Lit") {
    if (hides_substitution(value, quoted)) give_up_on(node);
    return quoted ? builder.add_double_quoted(value) : builder.add_bare(value);
  }
  if (type == "SglQuoted") return dollar ? builder.add_ansi_c(value) : builder.add_quoted(value);
  if (type == "ParamExp") return parameter(node, builder, quoting, context);
  if (type == "DblQuoted" && !dollar) {
    builder.add_quoted({});
    for (const Json each : node["Parts"].items()) part(each, builder, Quoting::double_quotes, context);
    return;
  }

  if (type == "ArithmExp") {
    const auto source = source_of(node);
    analysis_.evaluate(source.substr(source.starts_with('$') ? 1 : 0));
  } else if (type == "CmdSubst" && node["Backquotes"].exists()) {
    backquotes(node, quoting, context);
  } else if ((type == "CmdSubst" && source_of(node).starts_with("$(")) || type == "ProcSubst") {
    statements(node["Stmts"], context);
  } else {
    give_up_on(node);
  }
  builder.add_unknown(quoted || type == "ArithmExp" ? Kind::one : Kind::any);
}

void Walker::parameter(Json node, WordBuilder& builder, Quoting quoting, const Context& context) {
  const auto source = source_of(node);
  const auto name = node["Param"]["Value"].string();
  if (source.substr(1) == name || source == fmt::format("${{{}}}", name)) {
    if (name == "HOME") return builder.add_home();
    if (const auto* value = outermost_ ? analysis_.constant(name) : nullptr) return builder.add_value(*value);
  }

  // ${!name} and ${name@P} evaluate a value. What quotes do in here depends on the operator and the outer quotes.
  const bool nests_quotes = quoting != Quoting::none && contains(source, "\"");
  if (node["Excl"].exists() || nests_quotes || contains_any(source, "@P ' `")) give_up_on(node);
  subscript(node["Index"]);
  for (const Json bound : {node["Slice"]["Offset"], node["Slice"]["Length"]}) {
    if (bound.exists()) analysis_.evaluate(source_of(bound));
  }
  for (const Json inner : {node["Exp"]["Word"], node["Repl"]["Orig"], node["Repl"]["With"]}) scan(inner, context);
  if (node["Exp"].exists()) {
    const auto operation = source.substr(0, source.find_first_of("-+?#%^,@", 2));
    if (contains(operation, "=") || (node["Index"].exists() && contains(source, "=")))
      analysis_.assign({std::string(name)});
  }

  const bool is_count = among(source, "$? $# $$") || node["Length"].exists();
  const bool is_one = is_count || (quoting != Quoting::none && !contains(source, "@"));
  builder.add_unknown(is_one ? Kind::one : Kind::any);
}

/// Bash finds the closing backquote first, removes one level of escapes, and only then parses.
void Walker::backquotes(Json node, Quoting quoting, const Context& context) {
  const auto source = source_of(node);
  const std::string_view escaped = quoting == Quoting::double_quotes ? "$`\\\"" : "$`\\";
  std::string script;
  std::size_t at = 1;
  for (; at < source.size() && source[at] != '`'; ++at) {
    if (source[at] == '\\' && at + 1 < source.size() && contains(escaped, source.substr(at + 1, 1))) ++at;
    script += source[at];
  }
  if (at + 1 != source.size()) give_up_on(node);
  analysis_.run_text(script, context);
}

void Walker::subscript(Json index) {
  if (index.exists() && source_of(index) != "@") analysis_.evaluate(source_of(index));
}

}  // namespace subagentd::permission::shell
