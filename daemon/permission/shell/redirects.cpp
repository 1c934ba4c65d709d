#include <algorithm>

#include "permission/shell/walker.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view operator_at(std::string_view source) {
  for (const std::string_view each : {"<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", "<>", ">|", "<", ">"}) {
    if (source.starts_with(each)) return each;
  }
  return {};
}

/// The length of the here-document that `rest` starts with, up to the end of its delimiter.
std::size_t body_length(std::string_view rest, std::string_view delimiter, bool strips_tabs) {
  for (const char* start = rest.data(); !rest.empty();) {
    auto line = text::take_until(rest, '\n');
    if (strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
    if (line == delimiter) return static_cast<std::size_t>(line.data() - start) + line.size();
    // Within $( ), such a line ends the document too.
    if (line.starts_with(delimiter) && contains(line, ")")) break;
  }
  return npos;
}

}  // namespace

void Walker::redirect(Json node, const Context& context) {
  const auto operation = operator_at(source_from(node["OpPos"]));
  // {name}>file assigns to a variable, whose subscript is evaluated.
  if (operation.empty() || source_.substr(0, offset(node["OpPos"])).ends_with("]}")) give_up_on(node);
  if (const auto name = node["N"]["Value"].string(); name.starts_with('{')) {
    analysis_.assign({.name = std::string(name.substr(1, name.size() - 2)), .number = true});
  }
  if (operation == "<<" || operation == "<<-") return here_document(node, operation == "<<-", context);
  if (operation == "<<<") return scan(node["Word"], context);

  for (const auto& target : word(node["Word"], context)) {
    if (operation.ends_with('&')) {
      if (target.is("-") || (target.known() && is_number(target.text))) continue;
      // Bash expands a file name after >& twice, and takes a leading dash for a word of its own.
      const bool expands = target.text.find_first_of("$`<>\\'\"~*?[{") != npos || target.text.starts_with('-');
      if (!target.known() || expands) give_up_on(node);
    }
    if (!target.is("/dev/null") && target.bound != stream_bound) open_file(operation, target, context);
  }
}

void Walker::open_file(std::string_view operation, const Argument& target, const Context& context) {
  if (target.is("/dev/stdout") || target.is("/dev/stderr")) return analysis_.reopen_output();

  // Bash itself connects to the host in /dev/tcp/HOST/PORT. An unknown write is never harmless anyway.
  const bool may_connect = target.known() ? contains_any(target.text, "/dev/tcp/ /dev/udp/") : operation == "<";
  if (may_connect) analysis_.run_command(std::vector<Argument>{{std::string(operation)}, target}, {}, context);
  if (operation.starts_with('<')) {
    analysis_.open_input();
    analysis_.read(target, Sight::content, context.folders);
  }
  if (contains(operation, ">")) analysis_.write(target, context.folders);
}

/// Bash cuts a here-document out by lines before it reads what is inside, so we check that shfmt cut the same.
void Walker::here_document(Json node, bool strips_tabs, const Context& context) {
  const auto written = source_of(node["Word"]);
  const auto delimiter =
      contains_any(written, "\\' \\\"") ? "" : plain_text(written.substr(written.starts_with('\\') ? 1 : 0));
  const auto start = std::min(source_.find('\n', offset(node["Word"]["End"])), source_.size() - 1) + 1;
  const auto length = delimiter.empty() ? npos : body_length(source_.substr(start), delimiter, strips_tabs);
  const auto body = source_.substr(start, length);
  const bool expands = written == delimiter || delimiter.empty();

  const Json parsed = node["Hdoc"];
  const bool same_cut = parsed.exists() ? offset(parsed["Pos"]) == start && offset(parsed["End"]) == start + length
                                        : text::trim(body) == delimiter;
  if (length == npos || !same_cut || (expands && contains(body, "\\\n"))) give_up_on(node);
  if (expands) scan(parsed, context, Quoting::here_document);
}

}  // namespace subagentd::permission::shell
