#include <algorithm>

#include "permission/shell/walker.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

bool is_set(Json flag) { return flag.boolean().value_or(false); }

/// To shfmt a carriage return is a blank, and a continued line may end a token; to bash neither is so.
bool is_read_alike(std::string_view source) {
  for (std::size_t at = 0; at < source.size(); ++at) {
    const auto byte = static_cast<unsigned char>(source[at]);
    if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f) return false;
    if (at > 0 && source.substr(at, 2) == "\\\n" && source[at - 1] != ' ' && source[at - 1] != '\t') return false;
  }
  return true;
}

/// Whether a word can only become numbers.
bool is_numeric(Json word, std::string_view source) {
  const auto parts = word["Parts"].items();
  if (parts.size() != 1) return false;
  return parts[0]["Type"].string() == "ArithmExp" ||
         source.find_first_not_of("0123456789{.}") == std::string_view::npos;
}

}  // namespace

Outcome Walker::file(Json root, const Context& context) {
  if (root["Type"].string() != "File" || !is_read_alike(source_)) analysis_.run_unknown(source_);
  outermost_ = context.depth == 1;
  if (contains(source_, "#")) check_comments(root);
  return statements(root["Stmts"], context);
}

/// shfmt continues a comment after a backslash, and starts one in the middle of some words. Bash does neither.
void Walker::check_comments(Json node) {
  if (node["Hash"].exists()) {
    const auto hash = offset(node["Hash"]);
    const bool starts_word = hash == 0 || contains(" \t\n;&|(", source_.substr(hash - 1, 1));
    auto rest = source_.substr(hash);
    if (!starts_word || text::take_until(rest, '\n').ends_with('\\')) analysis_.run_unknown(source_.substr(hash));
  }
  for (const Json item : node.items()) check_comments(item);
  for (const auto& [name, member] : node.members()) check_comments(member);
}

Outcome Walker::statements(Json list, Context context) {
  auto outcome = Outcome::in(context.folders);
  for (const Json each : list.items()) {
    outcome = statement(each, context);
    context.folders = outcome.either();
  }
  return outcome;
}

Outcome Walker::statement(Json node, const Context& context) {
  auto outcome = node["Cmd"].exists() ? command(node["Cmd"], context) : Outcome::in(context.folders);
  for (const Json each : node["Redirs"].items()) {
    redirect(each, context);
    outcome.failed = outcome.failed | context.folders;
  }
  if (is_set(node["Background"])) {
    // What `a=1 && b &` defines is gone after it.
    if (offset(node["Pos"]) < end_of_constants_) outermost_ = false;
    return Outcome::in(context.folders);
  }
  return is_set(node["Negated"]) ? Outcome::in(outcome.either()) : outcome;
}

Outcome Walker::command(Json node, const Context& context) {
  const auto type = node["Type"].string();
  if (type == "CallExpr") return call(node, context);
  if (type == "BinaryCmd") return binary(node, context);
  if (type == "Block") return statements(node["Stmts"], context);
  if (type == "DeclClause") return declaration(node, context);
  if (type == "IfClause") return Outcome::in(branches(node, context));
  if (type == "CaseClause") return Outcome::in(cases(node, context));
  if (type == "WhileClause" || type == "ForClause") return Outcome::in(loop(node, context));
  // After a pipe, `time` is a program, and what it runs does not move this shell.
  if (type == "TimeClause") return Outcome::in(statement(node["Stmt"], context).either() | context.folders);

  if (type == "Subshell") {
    statements(node["Stmts"], context);
  } else if (type == "FuncDecl") {
    analysis_.change_meanings();
    statement(node["Body"], context);
  } else if (type == "TestClause") {
    test(node["X"], context);
  } else if (type == "ArithmCmd") {
    analysis_.evaluate(source_of(node));
  } else {
    // Among these is coproc, where shfmt can take the program for the name.
    give_up_on(node);
    statement(node["Stmt"], context);
  }
  return Outcome::in(context.folders);
}

Outcome Walker::call(Json node, const Context& context) {
  std::vector<Argument> words;
  for (const Json each : node["Args"].items()) std::ranges::move(word(each, context), std::back_inserter(words));
  std::vector<Assignment> prefixes;
  for (const Json each : node["Assigns"].items()) {
    prefixes.push_back(assignment(each, context));
    prefixes.back().exported = !words.empty();
  }
  auto outcome = analysis_.run_command(words, prefixes, context);
  if (outermost_ && words.empty() && prefixes.size() == 1) define_constant(node, prefixes[0]);
  return outcome;
}

void Walker::define_constant(Json node, const Assignment& assignment) {
  const auto before = text::trim(source_.substr(end_of_constants_, offset(node["Pos"]) - end_of_constants_));
  const auto after = source_from(node["End"]);
  const bool runs_first = before.empty() || before == ";" || before == "&&";
  const bool runs_here = after.starts_with(';') || after.starts_with('\n') || after.starts_with(" &&");
  if (!runs_first || !runs_here || assignment.value.empty()) return;
  analysis_.define_constant(assignment);
  end_of_constants_ = offset(node["End"]);
}

Outcome Walker::binary(Json node, const Context& context) {
  const auto operation = source_from(node["OpPos"]);
  const auto left = statement(node["X"], context);
  if (operation.starts_with("&&")) {
    const auto right = statement(node["Y"], context.in(left.succeeded));
    return {right.succeeded, left.failed | right.failed};
  }
  if (operation.starts_with("||")) {
    const auto right = statement(node["Y"], context.in(left.failed));
    return {left.succeeded | right.succeeded, right.failed};
  }
  if (!operation.starts_with('|')) give_up_on(node);
  statement(node["Y"], context);
  return Outcome::in(context.folders);
}

Outcome Walker::declaration(Json node, const Context& context) {
  std::vector<Argument> words{{std::string(node["Variant"]["Value"].string())}};
  for (const Json each : node["Args"].items()) {
    if (!each["Name"].exists()) {
      std::ranges::move(word(each["Value"], context), std::back_inserter(words));
      continue;
    }
    if (each["Index"].exists() || each["Array"].exists()) assignment(each, context);
    Argument argument{std::string(source_of(each)),
                      each["Array"].exists() ? Argument::Kind::one : Argument::Kind::literal};
    if (each["Value"].exists()) {
      const auto value = word(each["Value"], context);
      if (value.size() == 1 && value[0].known()) {
        argument.text = argument.text.substr(0, argument.text.find('=') + 1) + value[0].text;
      } else {
        argument.kind = Argument::Kind::one;
      }
    }
    argument.starts_plainly = true;
    words.push_back(std::move(argument));
  }
  return analysis_.run_command(words, {}, context);
}

Assignment Walker::assignment(Json node, const Context& context) {
  subscript(node["Index"]);
  scan(node["Value"], context);
  for (const Json element : node["Array"]["Elems"].items()) {
    subscript(element["Index"]);
    scan(element["Value"], context);
  }
  const bool is_whole = !node["Append"].exists() && !node["Index"].exists();
  return {.name = std::string(node["Name"]["Value"].string()),
          .number = is_numeric(node["Value"], source_of(node["Value"])),
          .value = std::string(is_whole ? plain_text(source_of(node["Value"])) : "")};
}

Folders Walker::branches(Json node, const Context& context) {
  const auto condition = statements(node["Cond"], context);
  const auto taken = statements(node["Then"], context.in(condition.succeeded)).either();
  return taken | (node["Else"].exists() ? branches(node["Else"], context.in(condition.failed)) : condition.failed);
}

Folders Walker::cases(Json node, Context context) {
  scan(node["Word"], context);
  for (const Json item : node["Items"].items()) {
    for (const Json pattern : item["Patterns"].items()) scan(pattern, context);
    context.folders = context.folders | statements(item["Stmts"], context).either();
  }
  return context.folders;
}

Folders Walker::loop(Json node, const Context& context) {
  const Json header = node["Loop"];
  if (header["Type"].string() == "WordIter") {
    const auto items = header["Items"].items();
    for (const Json item : items) analysis_.list_globs(word(item, context), context.folders);
    const auto numeric = [&](Json item) { return is_numeric(item, source_of(item)); };
    analysis_.assign({.name = std::string(header["Name"]["Value"].string()),
                      .number = !items.empty() && std::ranges::all_of(items, numeric)});
  } else if (header.exists()) {
    analysis_.evaluate(source_of(header));
  }
  return analysis_.repeat(context.folders, [&] {
    statements(node["Cond"], context);
    statements(node["Do"], context);
  });
}

void Walker::test(Json node, const Context& context) {
  const auto type = node["Type"].string();
  if (type == "Word") return scan(node, context);
  if (!among(type, "BinaryTest UnaryTest ParenTest")) return give_up_on(node);

  const auto operation = type == "ParenTest" ? std::string_view() : source_from(node["OpPos"]).substr(0, 3);
  for (const Json operand : {node["X"], node["Y"]}) {
    if (!operand.exists()) continue;
    test(operand, context);
    if (among(operation, "-eq -ne -lt -le -gt -ge")) analysis_.evaluate(source_of(operand));
    if (operation.starts_with("-v") && !is_name(source_of(operand))) give_up_on(node);
  }
}

}  // namespace subagentd::permission::shell
