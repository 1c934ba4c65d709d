#include "catalog/skill_file.hpp"

#include "catalog/frontmatter.hpp"
#include "platform/files.hpp"

namespace subagentd::catalog {

Reading<Skill> read_skill_file(std::string bytes, const Source& source) {
  Notes notes(source.path);
  auto document = read_document(std::move(bytes), notes);
  auto name = document.prose(Key::name);
  if (name.empty()) name = source.default_name;
  Skill skill{name, document.prose(Key::description), std::move(document.body),
              std::string(files::folder_of(source.path)), source.scope};
  for (const auto& field : document.fields) {
    if (field.key == Key::disable_model_invocation) {
      const auto disabled = field.value().and_then(&Yaml::boolean);
      if (!disabled) document.fault = disabled.error();
      skill.model_invocable = disabled == false;
    } else if (field.key != Key::name && field.key != Key::description) {
      report_unused(field, notes);
    }
  }
  if (document.fault) {
    notes.add(protocol::Severity::error, std::move(*document.fault));
    return {std::move(name), nullptr, notes.take()};
  }
  if (skill.description.empty()) notes.warn(1, "Add a `description`: it is how a model knows when to load this skill.");
  return {std::move(name), std::make_shared<const Skill>(std::move(skill)), notes.take()};
}

}  // namespace subagentd::catalog
