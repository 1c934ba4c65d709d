#include "config/rules_yaml.hpp"

namespace subagentd {

Parsed<void> read_rules(const Yaml& map, std::string_view file, permission::Rules& rules) {
  return for_each_entry(map, [&](const Yaml& entry) -> Parsed<void> {
    auto& rule = rules.list.emplace_back();
    rule.origin = fmt::format("{}:{}", file, entry.line);
    rule.tool = "*";
    if (entry.key != "*") {
      if (auto named = assign(rule.tool, entry.key_among(permission::built_in_tools)); !named) return named;
    }
    if (entry.kind == Yaml::Kind::map) {
      return entry.problem("has patterns, which this version cannot enforce. Give the whole tool allow, ask or deny.");
    }
    return assign(rule.access, entry.as<permission::Access>());
  });
}

}  // namespace subagentd
