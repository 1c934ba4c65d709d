#include "catalog/agent_file.hpp"

#include <algorithm>

#include "catalog/agent_fields.hpp"
#include "catalog/tool_fields.hpp"
#include "catalog/verdent.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/json/value.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using protocol::AgentMode;
using protocol::Severity;

constexpr std::size_t longest_name = 128;

/// How the dialects differ, besides their folders and their tools.
struct Habits {
  AgentMode default_mode = AgentMode::subagent;
  bool has_mode = false;  ///< `mode` and `hidden` are its own fields. Others use those words for other things.
  bool needs_frontmatter = true;
  bool has_policy_in_body = false;
};

constexpr Habits habits_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::ours: return {.has_mode = true, .has_policy_in_body = true};
    case Dialect::codearts: return {.has_mode = true};
    case Dialect::vscode: return {.default_mode = AgentMode::all, .needs_frontmatter = false};
    case Dialect::verdent: return {.has_policy_in_body = true};
    case Dialect::opencode: return {.default_mode = AgentMode::all, .has_mode = true, .needs_frontmatter = false};
    case Dialect::cursor: return {.needs_frontmatter = false};
    case Dialect::claude:
    case Dialect::gemini: break;
  }
  return {};
}

bool negated(bool value) { return !value; }

class AgentReader {
 public:
  AgentReader(Document document, const Source& source, Notes& notes)
      : document_(std::move(document)), source_(source), habits_(habits_of(source.dialect)), notes_(notes) {}

  Reading<Agent> read() {
    // A vendor that misses a frontmatter below text knows the agent by its file's name.
    const bool is_misplaced = document_.frontmatter == Document::Frontmatter::below_text && !habits_.needs_frontmatter;
    const auto name = is_misplaced ? std::string() : document_.prose(Key::name);
    if (const auto reason = why_no_agent(name); !reason.empty()) {
      notes_.warn(1, "This is not loaded as an agent: {}", reason);
      return {};
    }
    agent_.name = name.empty() ? source_.default_name : name;
    if (auto outcome = read_fields(); !outcome) {
      notes_.add(Severity::error, std::move(outcome.error()));
      return {text::summary(agent_.name, longest_name)};
    }
    if (disabled_at_) {
      notes_.inform(*disabled_at_, "The agent \"{}\" is disabled.", agent_.name);
      return {agent_.name};
    }
    agent_.prompt = std::move(document_.body);
    agent_.dialect = name_of(source_.dialect);
    agent_.scope = source_.scope;
    if (source_.scope != protocol::AgentScope::built_in) agent_.path = source_.path;
    const auto agent = std::make_shared<const Agent>(std::move(agent_));
    return {agent->name, agent};
  }

 private:
  bool is(Dialect dialect) const { return source_.dialect == dialect; }

  std::string_view why_no_agent(std::string_view name) const {
    if (document_.fault) return {};
    if (document_.fields.empty() && document_.body.empty()) return "it is empty.";
    if (document_.fields.empty() && habits_.needs_frontmatter) {
      return "it has no frontmatter. Begin it with `name:` and `description:` between two --- lines.";
    }
    if (is(Dialect::claude) && name.empty()) return "Claude takes a file with no `name` for a note. Add one.";
    if (is(Dialect::gemini) && same_name(document_.prose(Key::kind), "remote"))
      return "remote agents are not supported.";
    return {};
  }

  Parsed<void> read_fields() {
    if (document_.fault) return tl::unexpected(*document_.fault);
    const auto is_control = [](unsigned char byte) { return std::iscntrl(byte) != 0; };
    if (agent_.name.size() > longest_name || std::ranges::any_of(agent_.name, is_control)) {
      const auto* field = document_.find(Key::name);
      return tl::unexpected(Problem{field != nullptr ? field->line : 1,
                                    fmt::format("A name must be one line of at most {} bytes.", longest_name)});
    }
    agent_.description = document_.prose(Key::description);
    agent_.mode = habits_.default_mode;
    if (auto outcome = assign(agent_.tools, read_tool_fields(document_, source_, notes_)); !outcome) return outcome;
    for (const auto& field : document_.fields) {
      auto outcome = read_field(field);
      if (outcome) continue;
      if (must_be_understood(field.key)) return outcome;
      outcome.error().message += " The field is ignored.";
      notes_.add(Severity::warning, std::move(outcome.error()));
    }
    finish();
    return {};
  }

  bool must_be_understood(Key key) const {
    const bool is_limit = key == Key::mode || key == Key::steps || key == Key::minutes;
    return restricts(key) || is_limit || (key == Key::mcp && is(Dialect::ours));
  }

  bool is_acted_on(Key key) const {
    switch (key) {
      case Key::unknown:
      case Key::label:
      case Key::unsupported:
      case Key::argument_hint:
      case Key::agent: return false;
      case Key::mode:
      case Key::hidden: return habits_.has_mode;
      case Key::kind: return is(Dialect::gemini);
      case Key::mcp: return !is(Dialect::vscode);  // Only github.com starts those.
      case Key::knowledge:
      case Key::budget:
      case Key::invocation: return is(Dialect::ours) || is(Dialect::codearts) || is(Dialect::verdent);
      default: return true;
    }
  }

  Parsed<void> read_field(const Field& field) {
    if (!is_acted_on(field.key)) {
      report_unused(field, notes_);
      return {};
    }
    if (field.key == Key::name || field.key == Key::description || is_about_tools(field.key)) return {};
    const bool holds_prose = field.key == Key::handoffs || field.key == Key::mcp;
    return (holds_prose ? field.value_with_prose() : field.value()).and_then([&](const Yaml& value) {
      return restricts(field.key) ? read_restriction(field.key, value) : read_option(field.key, value);
    });
  }

  Parsed<void> read_option(Key key, const Yaml& value) {
    using agent_fields::longest_count;
    if (value.kind == Yaml::Kind::null) return {};
    switch (key) {
      case Key::mode: return assign(agent_.mode, value.as<AgentMode>());
      case Key::hidden: return assign(agent_.user_invocable, value.boolean().map(negated));
      case Key::model: return assign(agent_.models, agent_fields::models(value));
      case Key::effort: return assign(agent_.effort, value.text().map(text::lower));
      case Key::handoffs: return assign(agent_.handoffs, agent_fields::handoffs(value, notes_));
      case Key::background: return assign(agent_.background, value.boolean());
      case Key::knowledge: return assign(agent_.knowledge, agent_fields::paths(value, source_));
      case Key::skills: return assign(agent_.skills, names_in(value));
      case Key::mcp: return agent_fields::mcp_servers(value, source_, agent_);
      case Key::steps: return assign(agent_.budget.steps, value.whole_number(1, longest_count));
      case Key::minutes:
        return assign(agent_.budget.seconds,
                      value.whole_number(1, longest_count / 60).map([](std::int64_t minutes) { return minutes * 60; }));
      default: return {};
    }
  }

  Parsed<void> read_restriction(Key key, const Yaml& value) {
    switch (key) {
      case Key::agents: return assign(agent_.agents, agent_fields::subagents(value));
      case Key::budget: return agent_fields::budget(value, agent_.budget);
      case Key::permission_mode: return assign(agent_.permission_mode, agent_fields::ceiling(value, notes_));
      case Key::read_only: return assign(is_read_only_, value.boolean());
      case Key::user_invocable: return assign(agent_.user_invocable, value.boolean());
      case Key::disable_model_invocation: return assign(agent_.model_invocable, value.boolean().map(negated));
      case Key::infer: return assign(is_inferred_, value.boolean());
      case Key::invocation:
        return assign(agent_.strict,
                      value.value_among(names("flexible", "strict")).map([](std::size_t index) { return index == 1; }));
      case Key::isolation:
        return same_name(value.scalar, "none") ? Parsed<void>()
                                               : assign(agent_.isolation, value.as<protocol::Isolation>());
      case Key::disable:
        return assign(disabled_at_,
                      value.boolean().map([&](bool off) { return off ? std::optional(value.line) : std::nullopt; }));
      default: return {};
    }
  }

  /// What depends on several fields, or on the dialect alone.
  void finish() {
    if (is_read_only_) agent_.permission_mode = protocol::Mode::read_only;
    if (!is_inferred_ && document_.find(Key::disable_model_invocation) == nullptr) agent_.model_invocable = false;
    if (habits_.has_policy_in_body) read_verdent_policy(document_, agent_, notes_);
    // Gemini's subagents cannot start others, whatever `tools` says.
    if (is(Dialect::gemini)) agent_.tools.list.push_back({"task", permission::Access::deny, source_.path + ":1"});
    if (agent_.description.empty() && agent_.mode != AgentMode::primary) {
      notes_.warn(1, "Add a `description`: it is how a model knows when to use this agent.");
    }
    if (agent_.mcp_servers) check_own_servers(JsonDocument::parse(*agent_.mcp_servers).value_or(JsonDocument()).root());
    if (!agent_.knowledge.empty() && agent_.tools.access_to("knowledge") == permission::Access::deny) {
      notes_.warn(document_.find(Key::knowledge)->line, "Add `knowledge` to `tools`, or the agent cannot search this.");
    }
  }

  void check_own_servers(Json servers) {
    for (const auto& [name, server] : servers.members()) {
      if (permission::denial_of_server(agent_.tools, name) == nullptr) continue;
      notes_.warn(document_.find(Key::mcp)->line, "Add `{}*` to `tools`, or the agent cannot use this server.",
                  permission::mcp_prefix(name));
    }
  }

  Document document_;
  const Source& source_;
  Habits habits_;
  Notes& notes_;
  Agent agent_;
  bool is_read_only_ = false;
  bool is_inferred_ = true;
  std::optional<std::int64_t> disabled_at_;
};

}  // namespace

Reading<Agent> read_agent_file(std::string bytes, const Source& source) {
  Notes notes(source.path);
  auto reading = AgentReader(read_document(std::move(bytes), notes), source, notes).read();
  reading.diagnostics = notes.take();
  return reading;
}

}  // namespace subagentd::catalog
