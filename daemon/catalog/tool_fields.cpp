#include "catalog/tool_fields.hpp"

#include <algorithm>

#include "catalog/field_rules.hpp"
#include "catalog/tool_names.hpp"
#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using permission::Access;
using permission::Rule;
using permission::Rules;

constexpr std::string_view any_mcp_tool = "mcp__*";

bool holds_back(const Rule& rule) { return is_denial(rule) || rule.access == Access::ask; }

void append(Rules& rules, const Rules& more) {
  rules.list.insert(rules.list.end(), more.list.begin(), more.list.end());
}

/// Whether a rule may bear on a built-in tool, or on `any_mcp_tool`.
bool concerns(const Rule& rule, std::string_view tool) {
  return permission::wildcard_match(rule.tool, tool) || (tool == any_mcp_tool && rule.tool.starts_with("mcp__"));
}

bool is_unlimited(const Rules& rules, std::string_view tool) {
  bool unlimited = true;
  for (const auto& rule : rules.list) {
    if (!concerns(rule, tool)) continue;
    const bool covers_all = rule.covers_whole_tool() && permission::wildcard_match(rule.tool, tool);
    unlimited = !holds_back(rule) && (unlimited || covers_all);
  }
  return unlimited;
}

void narrow_tool(Rules& rules, const Rules& limits, std::string_view tool) {
  if (is_unlimited(limits, tool)) return;
  // Where both have limits, only denials are sure to give nothing back.
  const bool takes_all = is_unlimited(rules, tool);
  for (auto rule : limits.list) {
    if (!concerns(rule, tool) || (!takes_all && !is_denial(rule))) continue;
    if (rule.tool == "*") rule.tool = tool;
    rules.list.push_back(std::move(rule));
  }
}

bool has_rule_maps(Dialect dialect) { return dialect == Dialect::opencode || dialect == Dialect::codearts; }

/// Whether the file's own vendor obeys the field.
bool is_native(const Field& field, const Document& document, Dialect dialect) {
  if (field.key == Key::tools) return &field == document.find(Key::tools);
  if (field.key == Key::mcp_tools) return dialect == Dialect::codearts;
  return field.key == Key::permission && dialect == Dialect::opencode;
}

/// Of an unknown field.
bool may_limit_tools(const Field& field, Dialect dialect) {
  const auto name = folded_name(field.spelling);
  if (name.ends_with("tools") || name.ends_with("permissions") || name == "deny") return true;
  if (dialect == Dialect::ours && (name.find("tool") != std::string::npos || name.starts_with("allow"))) return true;
  if (text::is_ascii(name)) return false;
  const auto listed = field.value().and_then(names_in);
  return listed && !listed->empty() && tools_named(listed->front(), dialect, Intent::grant);
}

/// A field that is sound YAML in a shape of its author's invention. Its vendor would load the file, so we do too.
bool is_home_made(const Field& field, Dialect dialect) {
  if (dialect == Dialect::ours || field.key == Key::denied_tools) return false;
  if (has_rule_maps(dialect) && (field.key == Key::tools || field.key == Key::permission)) return false;
  return field.value().has_value();
}

Parsed<Rules> fail_closed(const Field& field, Problem problem, const Source& source, Notes& notes) {
  if (!is_home_made(field, source.dialect)) return tl::unexpected(std::move(problem));
  Rules none{{{"*", Access::deny, fmt::format("{}:{}", source.path, problem.line)}}};
  problem.message += " Until then, no tool is available.";
  notes.add(protocol::Severity::error, std::move(problem));
  return none;
}

}  // namespace

Parsed<Rules> read_tool_fields(const Document& document, const Source& source, Notes& notes) {
  std::vector<const Field*> fields;
  for (const auto& field : document.fields) {
    if (is_about_tools(field.key)) fields.push_back(&field);
  }
  std::ranges::stable_sort(fields, {}, [&](const Field* field) {
    return std::pair(!is_native(*field, document, source.dialect), field->key);
  });

  Rules rules;
  for (const auto* field : fields) {
    auto read = read_field_rules(*field, source, notes);
    if (!read) return fail_closed(*field, std::move(read.error()), source, notes);
    const bool is_first_list = field->key == Key::allowed_tools && rules.list.empty();
    if (is_native(*field, document, source.dialect) || field->key == Key::denied_tools) {
      append(rules, read->rules);
    } else if (is_first_list) {
      rules = without_grants(read->rules);
    } else {
      narrow(rules, read->rules);
    }
    narrow(rules, read->limits);
    // CodeArts has no skill tool to list: `permission.skill` is how its files offer skills.
    if (source.dialect == Dialect::codearts && field->key == Key::permission) {
      std::erase_if(read->rules.list, [](const Rule& rule) { return rule.tool != "skill"; });
      append(rules, read->rules);
    }
  }
  for (const auto& field : document.fields) {
    if (!rules.list.empty() || field.key != Key::unknown || !may_limit_tools(field, source.dialect)) continue;
    const auto message = fmt::format(
        "\"{}\" looks like a limit on tools, but is not a known field. Call it `tools` or "
        "`disallowedTools`.",
        field.spelling);
    return fail_closed(field, {field.line, message}, source, notes);
  }
  return rules;
}

Rules without_grants(Rules rules) {
  for (auto& rule : rules.list) {
    if (rule.access == Access::allow) rule.access = Access::available;
  }
  return rules;
}

void narrow(Rules& rules, const Rules& limits) {
  if (limits.list.empty()) return;
  const auto harmless = without_grants(limits);
  for (const auto tool : permission::built_in_tools) narrow_tool(rules, harmless, tool);
  narrow_tool(rules, harmless, any_mcp_tool);
}

}  // namespace subagentd::catalog
