#include "catalog/authoring.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "catalog/agent_file.hpp"
#include "catalog/agent_writer.hpp"
#include "catalog/frontmatter.hpp"
#include "config/rules_yaml.hpp"
#include "config/typed_text.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd::authoring {
namespace {

using catalog::Key;
using catalog::Source;
using permission::Access;
using protocol::AgentScope;
using AgentDialect = catalog::Dialect;

constexpr std::size_t longest_new_name = 64;
constexpr int max_numbered_names = 100;

bool is_name_byte(unsigned char byte) { return std::islower(byte) != 0 || std::isdigit(byte) != 0; }

/// CodeArts' rule, which makes a name good in every dialect and as a file's name.
std::string as_new_name(std::string_view name) {
  std::string slug;
  for (const char byte : text::lower(name)) {
    if (is_name_byte(static_cast<unsigned char>(byte))) {
      slug += byte;
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  slug.resize(std::min(slug.size(), longest_new_name));
  if (slug.ends_with('-')) slug.pop_back();
  return slug.empty() ? "agent" : slug;
}

Result<void> check_inside(const std::string& folder, std::string_view workspace) {
  const auto real = files::resolve(folder);
  if (!real) return failure(real.error());
  if (files::is_within(*real, workspace)) return {};
  return failure(ErrorCode::denied, "{} leads out of the workspace, to {}. Change the file there by hand.", folder,
                 *real);
}

Result<void> write_new_file(const std::string& path, std::string_view content) {
  std::error_code error;
  std::filesystem::create_directories(files::folder_of(path), error);
  if (error) return system_failure("make the folder", files::folder_of(path), error.value());
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file && errno == EEXIST)
    return failure(ErrorCode::conflict, "{} exists. Delete it, or choose another name.", path);
  if (!file) return system_failure("create", path);
  auto written = files::write_all(file, content);
  if (!written) unlink(path.c_str());
  return written;
}

Result<const Agent*> loaded(const catalog::Reading<Agent>& reading, std::string_view path) {
  if (reading.definition) return reading.definition.get();
  const auto& why = reading.diagnostics.back();
  return failure(ErrorCode::invalid_params, "{}:{}: {}", path, why.line, why.message);
}

/// "C# Expert" and "C++ Expert" are two names with one slug.
std::string free_path(const std::string& folder, std::string_view name) {
  const auto slug = as_new_name(name);
  auto path = files::join(folder, slug + ".md");
  for (int number = 2; slug != name && number < max_numbered_names; ++number) {
    if (files::status(path).kind == files::Kind::missing) break;
    path = files::join(folder, fmt::format("{}-{}.md", slug, number));
  }
  return path;
}

enum class Writing : std::uint8_t { real, rehearsed };

Result<protocol::AgentInfo> install(const Environment& env, std::string_view workspace, const Agent& agent,
                                    AgentScope scope, Writing writing = Writing::real) {
  if (scope == AgentScope::built_in) return failure(ErrorCode::invalid_params, "The scope must be project or user.");
  const bool in_project = scope == AgentScope::project;
  const auto folder =
      files::join(in_project ? locations::project_folder(workspace) : locations::config_folder(env), "agents");
  if (auto inside = check_inside(folder, workspace); in_project && !inside) return failure(inside.error());

  // With no project in view, only the user's files can have the name.
  const auto existing = Catalog::load(env, in_project ? workspace : folder, [](auto, auto) { return false; });
  if (const auto path = existing->agent_file(agent.name); files::is_within(path, folder)) {
    return failure(ErrorCode::conflict, "{} already defines \"{}\". Delete it, or choose another name.", path,
                   agent.name);
  }
  const Source source{free_path(folder, agent.name),
                      agent.name,
                      AgentDialect::ours,
                      scope,
                      in_project ? std::string(workspace) : folder,
                      locations::home(env)};
  const auto content = catalog::write_agent_file(agent, source.base_folder);
  if (content.size() > catalog::max_agent_file_bytes) {
    return failure(ErrorCode::too_large, "An agent file may have at most {} KiB.", catalog::max_agent_file_bytes >> 10);
  }
  const auto reading = catalog::read_agent_file(content, source);
  return loaded(reading, "The new file").and_then([&](const Agent* read_back) -> Result<protocol::AgentInfo> {
    if (writing == Writing::rehearsed) return describe(*read_back);
    if (auto written = write_new_file(source.path, content); !written) return failure(written.error());
    return describe(*read_back);
  });
}

Result<permission::Rules> only(const std::vector<std::string>& tools) {
  permission::Rules rules{{{"*", Access::deny}}};
  for (const auto& written : tools) {
    const auto name = text::trim(written);
    auto tool = mcp_rule_name(name).value_or(text::lower(name));
    if (!tool.starts_with("mcp__") && tool != "*" && std::ranges::count(permission::built_in_tools, tool) == 0) {
      return failure(ErrorCode::invalid_params, "\"{}\" is not a tool. {}", text::summary(name, 60),
                     text::suggest(name, permission::built_in_tools));
    }
    rules.list.push_back({std::move(tool), Access::available});
  }
  return rules;
}

/// For a file outside every vendor's folders. Where the readings differ, the narrower dialect is chosen.
AgentDialect guess_dialect(std::string_view path, const std::string& bytes) {
  if (path.ends_with(".agent.md") || path.ends_with(".chatmode.md")) return AgentDialect::vscode;
  catalog::Notes unused({});
  const auto document = catalog::read_document(bytes, unused);
  const auto has = [&](Key key) { return document.find(key) != nullptr; };
  if (has(Key::knowledge) || has(Key::budget) || has(Key::invocation)) return AgentDialect::ours;
  if (has(Key::mcp_tools)) return AgentDialect::codearts;
  if (has(Key::kind) || has(Key::minutes)) return AgentDialect::gemini;
  if (has(Key::mode)) return has(Key::name) ? AgentDialect::codearts : AgentDialect::opencode;
  if (has(Key::permission)) return AgentDialect::opencode;
  if (text::lower(document.body).find("invocation policy") != std::string::npos) return AgentDialect::verdent;
  return has(Key::name) ? AgentDialect::claude : AgentDialect::cursor;
}

}  // namespace

Result<Written> create(const Environment& env, std::string_view workspace, const NewAgent& wanted) {
  if (const auto proper = as_new_name(wanted.name); proper != wanted.name) {
    return failure(ErrorCode::invalid_params,
                   "A new agent's name is 1 to {} lower-case letters, digits and single inner hyphens, such as \"{}\".",
                   longest_new_name, proper);
  }
  Agent agent{wanted.name, std::string(typed_text::trim(wanted.description)), std::string(text::trim(wanted.prompt))};
  if (agent.description.empty()) {
    return failure(ErrorCode::invalid_params, "Give a description: it is how a model knows when to use the agent.");
  }
  agent.mode = wanted.mode;
  if (wanted.model && !text::trim(*wanted.model).empty()) agent.models = {*wanted.model};
  if (wanted.tools) {
    auto rules = only(*wanted.tools);
    if (!rules) return failure(rules.error());
    agent.tools = std::move(*rules);
  }
  const auto writing = wanted.check_only ? Writing::rehearsed : Writing::real;
  return install(env, workspace, agent, wanted.scope, writing).map([](auto info) { return Written{std::move(info)}; });
}

Result<Written> import_file(const Environment& env, std::string_view workspace, std::string_view path,
                            AgentScope scope) {
  const auto file = path.starts_with('/') ? std::string(path) : files::join(workspace, path);
  const auto bytes = files::read(file, catalog::max_agent_file_bytes);
  if (!bytes) return failure(bytes.error());

  auto folder = catalog::agent_folder_of(file);
  if (!folder) {
    folder = {std::string(files::folder_of(file)), catalog::FileKind::agent, guess_dialect(file, *bytes), scope};
  }
  const auto name = folder->default_name(text::tail(file, file.size() - files::join(folder->path, "").size()));
  const auto base = folder->scope == AgentScope::project ? workspace : files::folder_of(file);
  const Source source{file,
                      name.value_or(std::string(files::name_of(file))),
                      folder->dialect,
                      scope,
                      std::string(base),
                      locations::home(env)};
  auto reading = catalog::read_agent_file(*bytes, source);
  return loaded(reading, file)
      .and_then([&](const Agent* agent) { return install(env, workspace, *agent, scope); })
      .map([&](auto info) { return Written{std::move(info), std::move(reading.diagnostics)}; });
}

Result<std::string> remove(const Catalog& catalog, std::string_view workspace, std::string_view name) {
  std::string path(catalog.agent_file(name));
  const auto agent = catalog.find(name);
  if (path.empty() && !agent) return failure(agent.error());
  if (path.empty()) {
    return failure(ErrorCode::invalid_params,
                   "\"{}\" is built in, so it has no file. One of that name would replace it.", (*agent)->name);
  }
  const bool in_project = agent ? (*agent)->scope == AgentScope::project : files::is_within(path, workspace);
  if (auto inside = check_inside(std::string(files::folder_of(path)), workspace); in_project && !inside) {
    return failure(inside.error());
  }
  if (unlink(path.c_str()) != 0) return system_failure("remove", path);
  return path;
}

}  // namespace subagentd::authoring
