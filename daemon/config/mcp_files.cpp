#include "config/mcp_files.hpp"

#include <algorithm>

#include "config/typed_text.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr auto file_names = names(".mcp.json", ".vscode/mcp.json");

/// Comments and trailing commas become spaces, so that the parser's lines and columns are still the file's.
std::string plain_json(std::string source) {
  const auto blank = [&](std::size_t from, std::size_t to) {
    for (; from < std::min(to, source.size()); ++from) source[from] = source[from] == '\n' ? '\n' : ' ';
  };
  std::size_t last = 0;  // Of what is not blank.
  for (std::size_t at = 0; at < source.size(); ++at) {
    const auto rest = std::string_view(source).substr(at);
    if (rest.starts_with("//")) blank(at, source.find('\n', at));
    if (rest.starts_with("/*")) blank(at, std::min(source.find("*/", at + 2), source.size()) + 2);
    if ((rest[0] == '}' || rest[0] == ']') && source[last] == ',') source[last] = ' ';
    if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) last = at;
    if (rest[0] != '"') continue;
    for (++at; at < source.size() && source[at] != '"'; ++at) at += source[at] == '\\' ? 1 : 0;
  }
  return source;
}

/// No one is there to prompt, so `${input:api-key}` becomes `${MCP_INPUT_API_KEY}`, with the input's default.
std::string with_inputs_as_variables(std::string value, const std::map<std::string_view, std::string_view>& defaults) {
  constexpr std::string_view opening = "${input:";
  for (auto at = value.find(opening); at != std::string::npos; at = value.find(opening, at)) {
    const auto end = value.find('}', at);
    if (end == std::string::npos || value.size() > max_file_bytes) break;
    const auto id = value.substr(at + opening.size(), end - at - opening.size());
    std::string variable = "${MCP_INPUT_";
    for (const unsigned char byte : id)
      variable += std::isalnum(byte) != 0 ? static_cast<char>(std::toupper(byte)) : '_';
    if (const auto found = defaults.find(id); found != defaults.end()) variable.append(":-").append(found->second);
    value.replace(at, end - at, variable);
    at += variable.size();
  }
  return value;
}

class Converter {
 public:
  explicit Converter(Json inputs) {
    for (const auto input : inputs.items()) {
      const auto value = input["default"].string();
      if (input["default"].is(Json::Kind::string) && value.size() <= longest_default && value.find('}') == value.npos)
        defaults_[input["id"].string()] = value;
    }
  }

  Yaml yaml_of(std::string_view key, Json value) const {
    Yaml node{.key = std::string(key)};
    if (value.is(Json::Kind::object)) {
      node.kind = Yaml::Kind::map;
      for (const auto& [name, member] : value.members()) node.children.push_back(yaml_of(name, member));
    } else if (value.is(Json::Kind::array)) {
      node.kind = Yaml::Kind::list;
      for (const auto item : value.items()) node.children.push_back(yaml_of(text::head(key, longest_label), item));
    } else if (!value.is_null()) {
      node.kind = Yaml::Kind::scalar;
      node.scalar = value.is(Json::Kind::string) ? with_inputs_as_variables(std::string(value.string()), defaults_)
                                                 : value.dump();
    }
    return node;
  }

 private:
  static constexpr std::size_t longest_label = 60;  ///< A list's items bear its key, for messages alone.
  static constexpr std::size_t longest_default = 500;
  std::map<std::string_view, std::string_view> defaults_;
};

Result<std::vector<McpDefinition>> read_file(const std::string& path) {
  auto bytes = files::read(path, max_file_bytes);
  if (!bytes) return failure(bytes.error());
  auto source = typed_text::decode(std::move(*bytes));
  if (!source) return failure(ErrorCode::bad_settings, "{}", typed_text::not_text);
  const auto json = plain_json(std::move(*source));
  const auto document = JsonDocument::parse(text::trim(json).empty() ? "{}" : json);
  if (!document) return failure(document.error());

  const auto root = document->root();
  const auto servers = root["mcpServers"].exists() ? root["mcpServers"] : root["servers"];
  if (!servers.is(Json::Kind::object) && root.dump() != "{}")
    return failure(ErrorCode::bad_settings, R"(It needs an object called "mcpServers" or "servers".)");
  if (servers.members().size() > max_mcp_servers_in_file)
    return failure(ErrorCode::too_large, "It has more than {} servers.", max_mcp_servers_in_file);
  return read_mcp_json(servers, path, root["inputs"]);
}

}  // namespace

std::vector<McpDefinition> read_mcp_json(Json servers, const std::string& origin, Json inputs) {
  const Converter converter(inputs);
  std::vector<McpDefinition> definitions;
  for (const auto& [name, server] : servers.members()) {
    auto read = read_mcp_definition(converter.yaml_of(name, server), origin, UnknownKeys::note);
    if (!read) read = McpDefinition{.name = text::summary(name, 100), .origin = origin, .fault = read.error().message};
    definitions.push_back(std::move(*read));
  }
  return definitions;
}

std::vector<McpDefinition> load_mcp_files(std::string_view workspace, Trust& trust,
                                          std::vector<std::string>& warnings) {
  std::vector<McpDefinition> all;
  for (const auto name : file_names) {
    const auto path = files::join(workspace, name);
    // Only a file: the sandbox holds the place of a missing one with an empty folder.
    if (files::status(path).kind != files::Kind::file || !trust.may_follow(path)) continue;
    auto servers = read_file(path);
    if (!servers) warnings.push_back(fmt::format("{} was not read. {}", name, servers.error().message));
    for (auto& server : std::move(servers).value_or(std::vector<McpDefinition>())) {
      if (server.fault)
        warnings.push_back(fmt::format("{}: the MCP server \"{}\" is left out. {}", name, server.name, *server.fault));
      all.emplace_back(std::move(server)).submit_to(trust);
    }
  }
  return all;
}

}  // namespace subagentd
