#include "catalog/prompt_file.hpp"

#include "catalog/agent_fields.hpp"
#include "catalog/tool_fields.hpp"

namespace subagentd::catalog {
namespace {

using permission::Access;

/// `ask`, `edit` and `agent` are VS Code's own modes, not agents.
void choose_agent(const Field& field, const Source& source, PromptFile& prompt) {
  auto name = field.prose();
  if (same_name(name, "ask")) {
    prompt.permission_mode = protocol::Mode::read_only;
  } else if (same_name(name, "edit")) {
    if (!prompt.tools) prompt.tools.emplace();
    prompt.tools->list.push_back({"bash", Access::deny, fmt::format("{}:{}", source.path, field.line)});
  } else if (!name.empty() && !same_name(name, "agent")) {
    prompt.agent = std::move(name);
  }
}

Parsed<void> read_fields(Document& document, const Source& source, PromptFile& prompt, Notes& notes) {
  if (document.fault) return tl::unexpected(*document.fault);
  // In a command of Claude's this approves tools in advance, and limits nothing.
  for (auto& field : document.fields) {
    if (source.dialect == Dialect::claude && field.key == Key::allowed_tools) field.key = Key::unsupported;
  }
  auto rules = read_tool_fields(document, source, notes);
  if (!rules) return tl::unexpected(rules.error());
  if (!rules->list.empty()) prompt.tools = without_grants(std::move(*rules));

  for (const auto& field : document.fields) {
    if (field.key == Key::agent || field.key == Key::mode) {
      choose_agent(field, source, prompt);
    } else if (field.key == Key::model) {
      const auto read = assign(prompt.models, field.value().and_then(agent_fields::models));
      if (!read) notes.add(protocol::Severity::warning, read.error());
    } else if (field.key == Key::permission_mode) {
      const auto mode = field.value().and_then([&](const Yaml& value) { return agent_fields::ceiling(value, notes); });
      if (!mode) return tl::unexpected(mode.error());
      if (!prompt.permission_mode) prompt.permission_mode = *mode;
    } else if (field.key != Key::name && field.key != Key::description && field.key != Key::argument_hint &&
               !is_about_tools(field.key)) {
      report_unused(field, notes);
    }
  }
  return {};
}

}  // namespace

Reading<PromptFile> read_prompt_file(std::string bytes, const Source& source) {
  Notes notes(source.path);
  auto document = read_document(std::move(bytes), notes);
  auto name = source.dialect == Dialect::claude ? std::string() : document.prose(Key::name);
  if (name.empty()) name = source.default_name;
  PromptFile prompt{.name = name,
                    .description = document.prose(Key::description),
                    .argument_hint = document.prose(Key::argument_hint),
                    .body = std::move(document.body),
                    .path = source.path,
                    .scope = source.scope};
  if (auto read = read_fields(document, source, prompt, notes); !read) {
    notes.add(protocol::Severity::error, std::move(read.error()));
    return {std::move(name), nullptr, notes.take()};
  }
  return {std::move(name), std::make_shared<const PromptFile>(std::move(prompt)), notes.take()};
}

}  // namespace subagentd::catalog
