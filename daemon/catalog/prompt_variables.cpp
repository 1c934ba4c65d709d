#include <algorithm>
#include <set>

#include "catalog/prompt_file.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using Variables = std::map<std::string, std::string, std::less<>>;

constexpr auto npos = std::string_view::npos;
constexpr std::string_view input_prefix = "input:";
constexpr std::string_view all_arguments = "$ARGUMENTS";
constexpr std::string_view blanks = " \t\r\n";
constexpr std::size_t longest_variable = 512;
constexpr std::size_t max_expanded_bytes = 8 << 20;

/// The variable that `text` starts with: its name, without any placeholder, and its length as written.
std::optional<std::pair<std::string_view, std::size_t>> variable_at(std::string_view text) {
  if (text.starts_with(all_arguments)) return std::pair(all_arguments, all_arguments.size());
  const auto end = text.starts_with("${") ? text.substr(0, longest_variable).find('}') : npos;
  if (end == npos) return std::nullopt;
  const auto name = text.substr(2, end - 2);
  return std::pair(name.starts_with(input_prefix) ? name.substr(0, name.find(':', input_prefix.size())) : name,
                   end + 1);
}

std::set<std::string_view> variables_in(std::string_view body) {
  std::set<std::string_view> found;
  for (auto at = body.find('$'); at != npos; at = body.find('$', at + 1)) {
    if (const auto variable = variable_at(body.substr(at))) found.insert(variable->first);
  }
  return found;
}

/// Moves each `x=value` or `x="some value"` that the prompt asks for into `variables`, and returns the rest.
std::string take_inputs(std::string_view arguments, const std::set<std::string_view>& wanted, Variables& variables) {
  std::string rest;
  while (!arguments.empty()) {
    auto length = std::min(arguments.find_first_of(blanks), arguments.size());
    const auto equals = arguments.substr(0, length).find('=');
    const auto name = fmt::format("{}{}", input_prefix, arguments.substr(0, equals == npos ? 0 : equals));
    if (equals != npos && wanted.contains(name)) {
      const auto value = arguments.substr(equals + 1);
      const auto close = value.starts_with('"') || value.starts_with('\'') ? value.find(value[0], 1) : npos;
      variables[name] = close == npos ? value.substr(0, length - equals - 1) : value.substr(1, close - 1);
      if (close != npos) length = equals + close + 2;
      length += static_cast<std::size_t>(arguments.substr(length).starts_with(' '));
    } else {
      length = std::max<std::size_t>(length, 1);
      rest += arguments.substr(0, length);
    }
    arguments.remove_prefix(length);
  }
  return std::string(text::trim(rest));
}

void add_attachments(const std::vector<protocol::Attachment>& attachments, std::string_view workspace,
                     Variables& variables) {
  const auto selected = std::ranges::find_if(attachments, [](const auto& each) { return each.text.has_value(); });
  if (selected != attachments.end()) variables["selection"] = variables["selectedText"] = selected->text.value_or("");
  if (attachments.empty()) return;

  std::string_view path = attachments.front().path;
  if (path.starts_with("file://")) path.remove_prefix(std::string_view("file://").size());
  if (const auto colon = path.rfind(':'); colon != npos && path.find_first_not_of("0123456789-", colon + 1) == npos) {
    path = path.substr(0, colon);
  }
  const auto file = path.starts_with('/') ? std::string(path) : files::join(workspace, path);
  const auto name = files::name_of(file);
  variables["file"] = file;
  variables["fileDirname"] = files::folder_of(file);
  variables["fileBasename"] = name;
  variables["fileBasenameNoExtension"] = name.rfind('.') == 0 ? name : name.substr(0, name.rfind('.'));
}

}  // namespace

std::string expand(const PromptFile& prompt, std::string_view arguments, std::string_view workspace,
                   const protocol::Attachments& attachments) {
  const auto wanted = variables_in(prompt.body);
  Variables variables;
  variables["workspaceFolder"] = workspace;
  variables["workspaceFolderBasename"] = files::name_of(workspace);
  if (attachments) add_attachments(*attachments, workspace, variables);
  const auto rest = take_inputs(arguments, wanted, variables);
  variables.emplace(all_arguments, rest);

  // One pass, so that a value which looks like a variable stays text.
  std::string expanded;
  for (std::string_view body = prompt.body; !body.empty();) {
    const auto variable = variable_at(body);
    const auto value = variable ? variables.find(variable->first) : variables.end();
    const bool is_filled = variable && value != variables.end() && expanded.size() < max_expanded_bytes;
    const auto length = is_filled ? variable->second : std::min(body.find('$', 1), body.size());
    expanded += is_filled ? value->second : body.substr(0, length);
    body.remove_prefix(length);
  }
  if (!rest.empty() && !wanted.contains(all_arguments)) expanded.append("\n\n").append(rest);
  return expanded;
}

}  // namespace subagentd
