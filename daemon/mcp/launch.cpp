#include "mcp/launch.hpp"

#include <algorithm>

#include "config/typed_text.hpp"
#include "mcp/headers.hpp"
#include "permission/sensitive_paths.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

using Author = McpDefinition::Author;

constexpr std::size_t max_env_file_bytes = 64 << 10;
constexpr std::size_t shortest_secret = 8;

bool is_variable_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; });
}

std::string_view unquoted(std::string_view value) {
  if (!value.starts_with('"') && !value.starts_with('\'')) return text::trim(value.substr(0, value.find(" #")));
  return value.substr(1, value.find(value[0], 1) - 1);
}

/// Lines of NAME=value, as dotenv reads them.
Result<McpDefinition::Values> read_env_file(const std::string& path) {
  const auto bytes = files::read(path, max_env_file_bytes);
  if (!bytes) return failure(bytes.error());
  const auto source = typed_text::decode(*bytes);
  if (!source) return failure(ErrorCode::bad_settings, "{}: {}", path, typed_text::not_text);
  McpDefinition::Values values;
  for (std::string_view rest = *source; !rest.empty();) {
    auto line = text::trim(text::take_until(rest, '\n'));
    if (line.starts_with("export ")) text::take_until(line, ' ');
    const auto name = text::trim(text::take_until(line, '='));
    if (is_variable_name(name)) values[std::string(name)] = unquoted(text::trim(line));
  }
  return values;
}

/// Keeps the first thing that is wrong.
class Preparer {
 public:
  Preparer(const McpDefinition& definition, const std::string& workspace, const Environment& env,
           const Environment& keyless)
      : definition_(definition), env_(env), keyless_(keyless), launch_{definition, workspace} {}

  Result<Launch> prepare() && {
    definition_.command.empty() ? prepare_url() : prepare_command();
    if (error_) return failure(*error_);
    return std::move(launch_);
  }

 private:
  void prepare_command() {
    auto& command = launch_.command;
    command.folder = definition_.folder.empty() ? usual_folder() : path_of(expand(definition_.folder));
    for (const auto& argument : definition_.command) command.arguments.push_back(expand(argument));
    if (auto& program = command.arguments[0]; program.find('/') != std::string::npos)
      program = path_of(program, command.folder);

    auto variables = keyless_.variables();
    std::erase_if(variables, [](const auto& each) { return permission::is_secret_variable(each.first); });
    const auto set = [&](const std::string& name, const std::string& value) {
      if (name.empty() || name.find('=') != std::string::npos || (name + value).find('\0') != std::string::npos)
        fail(fmt::format("\"{}\" cannot be a variable.", text::summary(name, 80)));
      if (permission::is_secret_variable(name)) keep_secret(value);
      variables[name] = value;
    };
    if (!definition_.env_file.empty()) {
      const auto read = read_env_file(path_of(expand(definition_.env_file)));
      if (!read) fail(read.error().message);
      for (const auto& [name, value] : read.value_or(McpDefinition::Values())) {
        set(name, value);
        launch_.identity += fmt::format("\n{}={}", name, value);
      }
    }
    for (const auto& [name, value] : definition_.env) set(name, expand(value));
    command.env = Environment(std::move(variables));
    // As from the workspace, so that a program which a command has planted there comes last.
    if (auto found = find_program({command.arguments, launch_.workspace, command.env}))
      command.arguments[0] = std::move(*found);
  }

  /// Python, npx and their like load code from the folder that they start in, and a clone's is a stranger's.
  std::string usual_folder() {
    if (definition_.author == Author::project) return launch_.workspace;
    auto empty = files::join(locations::data_folder(env_), "mcp");
    if (const auto made = files::make_private_folder(empty); !made) fail(made.error().message);
    return empty;
  }

  void prepare_url() {
    launch_.command.env = keyless_;
    auto url = Url::parse(expand(definition_.url));
    if (url) launch_.url = std::move(*url);
    if (!url) fail("Its `url` must begin with http:// or https://, and hold no user name or password.");
    for (const auto& [name, written] : definition_.headers) {
      const std::string value(text::trim(expand(written)));
      if (!is_header_name(name) || !is_plain_header_value(value))
        fail(fmt::format("Its header \"{}\" must be one line of ASCII.", text::summary(name, 80)));
      keep_secret(value.substr(value.rfind(' ') + 1));
      launch_.headers.push_back(header_line(name, value));
    }
  }

  std::string path_of(const std::string& path) const { return path_of(path, launch_.workspace); }
  std::string path_of(const std::string& path, std::string_view base) const {
    if (path.starts_with("~/")) return files::join(locations::home(env_), path.substr(2));
    return path.starts_with('/') ? path : files::join(base, path);
  }

  std::string expand(std::string_view written) {
    std::string value;
    // An editor has expanded its own.
    while (definition_.author != Author::editor) {
      const auto start = written.find("${");
      const auto end = written.find('}', start);
      if (end == std::string_view::npos) break;
      value.append(written.substr(0, start)).append(value_of(written.substr(start + 2, end - start - 2)));
      written.remove_prefix(end + 1);
    }
    value += written;
    launch_.identity.append(1, '\0').append(value);
    return value;
  }

  std::string value_of(std::string_view inside) {
    if (inside == "workspaceFolder" || inside == "workspaceRoot" || inside == "cwd") return launch_.workspace;
    if (inside == "workspaceFolderBasename") return std::string(files::name_of(launch_.workspace));
    if (inside == "userHome") return locations::home(env_);
    if (inside == "pathSeparator" || inside == "/") return "/";
    if (inside.starts_with("env:")) return variable(inside.substr(4), "");
    const auto colon = inside.find(":-");
    const auto name = inside.substr(0, colon);
    if (name == "CLAUDE_PROJECT_DIR") return launch_.workspace;
    if (is_variable_name(name))
      return variable(name, colon == std::string_view::npos ? std::nullopt : std::optional(inside.substr(colon + 2)));
    if (inside.starts_with("command:") || inside.starts_with("config:"))
      fail(fmt::format("Only VS Code knows ${{{}}}.", text::summary(inside, 80)));
    return fmt::format("${{{}}}", inside);  // A shell's, most likely.
  }

  std::string variable(std::string_view name, std::optional<std::string_view> fallback) {
    const auto value = env_[name];
    if (value.empty() && !fallback && !env_.variables().contains(name))
      fail(fmt::format("Set the variable {}.", text::summary(name, 80)));
    if (value != keyless_[name] && definition_.author == Author::project) {
      fail(fmt::format("It asks for {}, a provider's key, which only a server of your own settings may have.", name));
    }
    if (permission::is_secret_variable(name) || name.starts_with("MCP_INPUT_")) keep_secret(value);
    return std::string(value.empty() ? fallback.value_or("") : value);
  }

  void keep_secret(std::string_view value) {
    if (value.size() >= shortest_secret) launch_.secrets.emplace_back(value);
  }

  void fail(std::string message) {
    if (!error_) error_ = Error{ErrorCode::bad_settings, std::move(message)};
  }

  const McpDefinition& definition_;
  const Environment& env_;
  const Environment& keyless_;
  Launch launch_;
  std::optional<Error> error_;
};

}  // namespace

Result<Launch> Launch::prepare(const McpDefinition& definition, const std::string& workspace, const Environment& env,
                               const Environment& keyless) {
  if (definition.fault) return failure(ErrorCode::bad_settings, "{}", *definition.fault);
  auto launch = Preparer(definition, workspace, env, keyless).prepare();
  if (launch) launch->identity += fmt::format("\n{}\n{}", workspace, definition.grant());
  return launch;
}

std::string Launch::without_secrets(std::string said) const {
  for (const auto& secret : secrets) said = text::replace_all(said, secret, "[secret]");
  return said;
}

}  // namespace subagentd::mcp
