#include "catalog/field_rules.hpp"

#include <algorithm>

#include "catalog/tool_names.hpp"
#include "config/rules_yaml.hpp"
#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using permission::Access;
using permission::Rule;
using permission::Rules;
using Tools = std::vector<std::string>;

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_rules = 2000;

/// The patterns in Claude's `Tool(...)`.
std::vector<std::string> patterns_in(std::string_view argument, std::string_view tool) {
  auto patterns = split_at_commas(argument);
  const auto is_prefix = [](const std::string& pattern) { return pattern.ends_with('*'); };
  if (tool == "bash" && !std::ranges::all_of(patterns, is_prefix)) patterns = {std::string(text::trim(argument))};
  for (auto& pattern : patterns) {
    if (tool == "bash") {
      if (pattern.ends_with(":*")) pattern.replace(pattern.size() - 2, 1, " ");
      continue;
    }
    // Claude writes a path in the project as ./x or /x, and an absolute one as //x.
    for (const std::string_view prefix : {"domain:", "./", "/"}) {
      if (pattern.starts_with(prefix)) pattern.erase(0, prefix.size());
    }
    if (pattern == "**" || pattern == "**/*") pattern = "*";
  }
  return patterns;
}

/// Reads one field into rules.
class RuleReader {
 public:
  RuleReader(const Field& field, const Source& source, Notes& notes) : field_(field), source_(source), notes_(notes) {}

  Parsed<FieldRules> read() {
    const auto outcome = field_.value().and_then([&](const Yaml& value) { return read_value(value); });
    if (!outcome) return tl::unexpected(outcome.error());
    if (rules_.list.size() > max_rules) {
      return tl::unexpected(Problem{field_.line, fmt::format("There are over {} rules. Use wildcards.", max_rules)});
    }
    report();
    return FieldRules{std::move(rules_), std::move(limits_)};
  }

 private:
  bool is(Dialect dialect) const { return source_.dialect == dialect; }
  bool is_permission() const { return field_.key == Key::permission || field_.key == Key::permissions; }
  std::string origin(std::int64_t line) const { return fmt::format("{}:{}", source_.path, line); }

  Parsed<void> read_value(const Yaml& value) {
    if (field_.key == Key::denied_tools) return read_list(value, Access::deny);
    if (field_.key == Key::mcp_tools && value.kind == Yaml::Kind::map) return read_servers(value);
    if (field_.key == Key::mcp_tools) {
      report_unused(field_, notes_);
      return {};
    }
    if (is_permission() && value.kind == Yaml::Kind::scalar && value.as<Access>()) {
      return read_tool_rules(value, "*", source_.path, rules_);
    }
    if (is_permission() && value.kind == Yaml::Kind::scalar)
      return value.problem("must be allow, ask, deny, or a map such as {bash: deny}.");
    const bool expects_map = is_permission() || is(Dialect::opencode) || is(Dialect::codearts);
    if (value.kind == Yaml::Kind::null && expects_map) return {};

    const bool is_map = value.kind == Yaml::Kind::map;
    auto outcome = is_map ? read_map(value) : read_list(value, Access::available);
    if (!outcome) return outcome;
    if (value.kind == Yaml::Kind::null) {
      notes_.warn(field_.line, "\"{}\" is empty, so no tool is available. Remove it to have them all.",
                  field_.spelling);
    }
    if (is_map && is(Dialect::codearts) && !is_permission()) {
      std::ranges::stable_partition(rules_.list, [](const Rule& rule) { return rule.tool == "*"; });
    }
    if (is_map && !denies_the_rest()) return {};
    auto& list = rules_.list;
    if (is_map) list.insert(list.begin(), excepted_.begin(), excepted_.end());
    list.insert(list.begin(), {"*", Access::deny, origin(field_.line)});
    return {};
  }

  /// Of a map. CodeArts' manual lists only grants for a read-only agent, while its real files list only denials.
  bool denies_the_rest() const {
    if (is_permission()) return false;
    return is(Dialect::ours) || field_.key == Key::allowed_tools || (!is(Dialect::opencode) && !has_denial_);
  }

  Parsed<void> read_servers(const Yaml& map) {
    return for_each_entry(map, [&](const Yaml& entry) {
      return read_tool_rules(entry, fmt::format("mcp__{}__*", entry.key), source_.path, rules_);
    });
  }

  Parsed<void> read_map(const Yaml& map) {
    return for_each_entry(map, [&](const Yaml& entry) -> Parsed<void> {
      // As in Claude's settings: `deny: [Bash]`.
      if (is_permission() && same_name(entry.key, "deny")) return read_list(entry, Access::deny);
      Rules decisions;
      if (auto outcome = read_tool_rules(entry, {}, source_.path, decisions); !outcome) return outcome;
      const auto intent = std::ranges::any_of(decisions.list, is_denial) ? Intent::deny : Intent::grant;
      has_denial_ |= intent == Intent::deny && entry.kind != Yaml::Kind::map;
      if (entry.key == "*" && entry.kind != Yaml::Kind::map) warn_if_cancelling(entry, rules_.list.empty());
      for (const auto& pattern : entry.children) {
        if (pattern.key == "*") warn_if_cancelling(pattern, &pattern == entry.children.data());
      }
      const auto tools = tools_of_entry(entry, intent);
      if (!tools) return tl::unexpected(tools.error());
      // opencode has no `write` permission, only `edit`.
      const bool is_ignored = is(Dialect::opencode) && field_.key == Key::permission && same_name(entry.key, "write");
      const bool has_only_exceptions = std::ranges::all_of(
          decisions.list, [](const Rule& rule) { return is_denial(rule) && !rule.covers_whole_tool(); });
      for (const auto& tool : *tools) {
        if (has_only_exceptions && !entry.children.empty())
          excepted_.push_back({tool, Access::available, origin(entry.line)});
        for (const auto& decision : decisions.list) add(is_ignored ? limits_ : rules_, tool, decision);
      }
      return {};
    });
  }

  Parsed<Tools> tools_of_entry(const Yaml& entry, Intent intent) {
    const auto name = folded_name(entry.key);
    if (is_permission() && (name == "patch" || name == "externaldirectory" || name == "doomloop")) {
      notes_.warn(entry.line, "\"{}\" is not acted on here, so it has no effect.", entry.key);
      return Tools();
    }
    // For opencode these are one permission.
    const bool changes_files = name == "edit" || name == "write" || name == "patch" || name == "multiedit";
    if (is_permission() ? name == "edit" : is(Dialect::opencode) && changes_files && intent == Intent::deny) {
      return Tools{"write", "edit"};
    }
    return look_up(entry, entry.key, intent);
  }

  Parsed<void> read_list(const Yaml& list, Access access) {
    if (list.kind == Yaml::Kind::map) return list.problem("must be a list of tools, such as [write, edit].");
    std::string unfinished;  // YAML cuts `[Agent(a, b)]` at the comma.
    for (const auto& item : list.kind == Yaml::Kind::list ? std::span(list.children) : std::span(&list, 1)) {
      if (item.kind == Yaml::Kind::map || (&item != &list && item.kind == Yaml::Kind::list)) {
        if (access != Access::available) return item.problem("must be the name of a tool.");
        if (auto outcome = read_map(item); !outcome) return outcome;
        continue;
      }
      unfinished += unfinished.empty() ? item.scalar : ", " + item.scalar;
      if (item.scalar.find(')') == npos && unfinished.find('(') != npos && &item != &list) continue;
      for (const auto& name : split_at_commas(std::exchange(unfinished, {}))) {
        if (auto outcome = read_name(item, name, access); !outcome) return outcome;
      }
    }
    if (!unfinished.empty()) return list.problem("has a ( that is never closed.");
    return {};
  }

  Parsed<void> read_name(const Yaml& item, std::string_view written, Access access) {
    const auto intent = access == Access::available ? Intent::grant : Intent::deny;
    const auto open = written.ends_with(')') ? written.find('(') : npos;
    auto name = text::trim(written.substr(0, open));
    if (open == npos && name.find(' ') != npos && is_spaced_list(name)) {
      while (!name.empty()) std::ignore = read_name(item, text::take_until(name, ' '), access);
      return {};
    }
    if (name.empty()) return {};
    auto tools = look_up(item, name, intent);
    if (!tools) return tl::unexpected(tools.error());
    if (open != npos && intent == Intent::deny && *tools == Tools{"edit"}) tools->emplace_back("write");
    for (const auto& tool : *tools) {
      if (open == npos) {
        add(rules_, tool, {{}, access, origin(item.line)});
        continue;
      }
      for (auto& pattern : patterns_in(written.substr(open + 1, written.size() - open - 2), tool)) {
        if (!pattern.empty()) add(rules_, tool, {{}, access, origin(item.line), std::move(pattern)});
      }
    }
    return {};
  }

  bool is_spaced_list(std::string_view words) const {
    while (!words.empty()) {
      const auto word = text::take_until(words, ' ');
      if (!word.empty() && !tools_named(word, source_.dialect, Intent::grant)) return false;
    }
    return true;
  }

  /// An unknown name grants nothing. In a denial it may be a slip for a tool that would then stay available.
  Parsed<Tools> look_up(const Yaml& place, std::string_view name, Intent intent) {
    auto tools = tools_named(name, source_.dialect, intent);
    if (tools && !tools->empty()) return std::move(*tools);
    const auto shown = text::summary(name, 60);
    const auto is_slip = [&](std::string_view tool) { return typed_text::is_typo_of(folded_name(name), tool); };
    const bool may_be_ours =
        is(Dialect::ours) || is_garbled(name) || std::ranges::any_of(permission::built_in_tools, is_slip);
    if (!tools && may_be_ours) {
      Problem unknown{place.line,
                      fmt::format("\"{}\" is not a tool. {}{}", shown, text::suggest(name, permission::built_in_tools),
                                  typed_text::point_out_lookalike(name))};
      if (intent == Intent::deny) return tl::unexpected(std::move(unknown));
      notes_.add(protocol::Severity::warning, std::move(unknown));
    } else if (intent == Intent::grant) {
      missing_.push_back(shown);
    }
    return Tools();
  }

  static void add(Rules& rules, const std::string& tool, Rule rule) {
    rule.tool = tool;
    // Our * does not stop at slashes, so **/x would miss an x at the top. With no x, the rest would cover everything.
    std::string_view at_top = rule.pattern;
    while (at_top.starts_with("**/")) at_top.remove_prefix(3);
    if (at_top != rule.pattern && at_top.find_first_not_of('*') != at_top.npos && text::trim(at_top) == at_top)
      rules.list.push_back({tool, rule.access, rule.origin, std::string(at_top)});
    rules.list.push_back(std::move(rule));
  }

  void warn_if_cancelling(const Yaml& star, bool is_first) {
    if (is_first || (is(Dialect::codearts) && !is_permission())) return;
    notes_.warn(star.line, "The last matching rule wins, so this \"*\" cancels the rules above it. Put it first.");
  }

  void report() {
    if (missing_.empty()) return;
    const std::vector<std::string_view> listed(missing_.begin(), missing_.end());
    notes_.inform(field_.line, "These tools have no counterpart here, and grant nothing: {}.",
                  text::summary(text::join(listed), 400));
  }

  const Field& field_;
  const Source& source_;
  Notes& notes_;
  Rules rules_;
  Rules limits_;
  /// Tools that are named only to deny some patterns, which leaves the rest of them available.
  std::vector<Rule> excepted_;
  std::vector<std::string> missing_;
  bool has_denial_ = false;
};

}  // namespace

Parsed<FieldRules> read_field_rules(const Field& field, const Source& source, Notes& notes) {
  return RuleReader(field, source, notes).read();
}

}  // namespace subagentd::catalog
