#include "catalog/agent_file.hpp"

#include <doctest/doctest.h>

#include "catalog/agent_writer.hpp"
#include "catalog/prompt_file.hpp"
#include "catalog/skill_file.hpp"

namespace subagentd::catalog {
namespace {

using enum Dialect;
using permission::Access;
using Strings = std::vector<std::string>;

Source source_in(Dialect dialect) { return {"/w/a.md", "a", dialect, protocol::AgentScope::project, "/w", "/home"}; }

/// `fields` begin on line 3.
Reading<Agent> read_fields(Dialect dialect, std::string_view fields, std::string_view body = "Body.") {
  return read_agent_file(fmt::format("---\nname: a\n{}\n---\n{}\n", fields, body), source_in(dialect));
}

Agent agent(Dialect dialect, std::string_view fields, std::string_view body = "Body.") {
  const auto reading = read_fields(dialect, fields, body);
  REQUIRE_MESSAGE(reading.definition, reading.diagnostics.back().message);
  return *reading.definition;
}

Access decision(const Agent& agent, std::string_view tool, std::string_view subject) {
  auto access = Access::available;
  for (const auto& rule : agent.tools.list) {
    const bool matches = rule.covers_whole_tool() || permission::wildcard_match(rule.pattern, subject);
    if (permission::wildcard_match(rule.tool, tool) && matches) access = rule.access;
  }
  return access;
}

/// Which of four tools are left, with ! for allow and ? for ask. An import must keep the same.
std::string usable(Dialect dialect, std::string_view fields) {
  const auto summary = [](const Agent& each) {
    std::string left;
    for (const std::string_view tool : {"read", "write", "edit", "bash"}) {
      const auto access = each.tools.access_to(tool);
      if (access == Access::deny) continue;
      left += fmt::format("{}{}{}", left.empty() ? "" : " ", tool,
                          access == Access::allow ? "!" : std::string_view(access == Access::ask ? "?" : ""));
    }
    return left;
  };
  const auto original = agent(dialect, fields);
  const auto imported = read_agent_file(write_agent_file(original, "/w"), source_in(ours));
  REQUIRE(imported.definition);
  CHECK(summary(*imported.definition) == summary(original));
  return summary(original);
}

std::int64_t refused_at(Dialect dialect, std::string_view fields, std::string_view body = "Body.") {
  const auto reading = read_fields(dialect, fields, body);
  return reading.definition || reading.name != "a" ? 0 : reading.diagnostics.back().line;
}

TEST_CASE("each dialect's tools field means what its vendor says") {
  CHECK(usable(claude, "") == "read write edit bash");
  CHECK(usable(claude, "tools: *") == "read write edit bash");
  CHECK(usable(claude, "tools: []").empty());
  CHECK(usable(claude, "tools:").empty());
  CHECK(usable(claude, "tools: Read, Edit, BashOutput") == "read edit");
  CHECK(usable(claude, "disallowedTools: Write Edit\ntools: Read, Write, Bash") == "read bash");
  CHECK(usable(vscode, "tools: ['codebase', 'edit']") == "read write edit");
  CHECK(usable(vscode, "tools: [runTests, new, execute/getTerminalOutput, 'github/*']").empty());
  CHECK(usable(gemini, "tools:\n- read_file\n- run_shell_command") == "read bash");
  CHECK(usable(opencode, "tools: {edit: false}") == "read bash");
  CHECK(usable(opencode, "tools: Read, Grep") == "read");
  CHECK(usable(opencode, "permission: {bash: ask}\ntools: {bash: false}") == "read write edit bash?");
  CHECK(usable(opencode, "permission: {edit: deny, write: allow}") == "read bash");
  CHECK(usable(opencode, "permission: deny").empty());
  CHECK(usable(codearts, "tools:\n  read: allow # a comment\n  grep: allow") == "read!");
  CHECK(usable(codearts, "tools: {bash: false}") == "read write edit");
  CHECK(usable(codearts, "tools:\n  read: true\n  *: ask") == "read write? edit? bash?");
  CHECK(usable(ours, "tools: {read: true, bash: deny}") == "read");
  CHECK(usable(ours, "tools: {bash: {'rm *': deny}}") == "bash");
  CHECK(usable(ours, "tools: {'*': ask, read: allow}") == "read! write? edit? bash?");
}

TEST_CASE("a misnamed or foreign restriction is honoured, and gives nothing") {
  CHECK(usable(ours, "allowed-tools: [read]") == "read");
  CHECK(usable(claude, "tool: Read") == "read");
  CHECK(usable(claude, "tools: Read\nallowedTools: Read, Bash") == "read");
  CHECK(usable(claude, "tools: Read, Bash\npermission: {edit: allow, bash: allow}") == "read bash");
  CHECK(usable(claude, "permissions:\n  deny: [Bash]") == "read write edit");
  CHECK(usable(opencode, "tools: {bash: false}\npermissions:\n  bash: {ls: allow}\n  edit: {'**/*': deny}") == "read");
  CHECK(usable(claude, "tools:\n  allowed: [Read]\n  restricted: [Bash]").empty());
  CHECK(usable(claude, "safe_tools: [Read]").empty());
}

TEST_CASE("a restriction that cannot be read refuses the file at its line") {
  CHECK(refused_at(claude, "tools: [Read") == 3);
  CHECK(refused_at(claude, "disallowedTools: Wirte") == 3);
  CHECK(refused_at(claude, "disallowedTools: Write; Bash") == 3);
  CHECK(refused_at(claude, "disallowedTools: *unknown") == 3);
  CHECK(refused_at(claude, "tools: Read\nTools: Bash") == 4);
  CHECK(refused_at(claude, "description: x\ntools Read") == 4);
  CHECK(refused_at(claude, "permissionMode: careful") == 3);
  CHECK(refused_at(claude, "description: x", "tools: Read") == 5);
  CHECK(refused_at(opencode, "permission:\n  bash: never") == 4);
  CHECK(refused_at(opencode, "steps: many") == 3);
  CHECK(refused_at(cursor, "readonly: mostly") == 3);
  CHECK(refused_at(ours, "tооls: [read]") == 3);  // With Cyrillic letters.
  CHECK(refused_at(ours, "budget: {token: 5}") == 3);
  CHECK_FALSE(read_agent_file("---\ntools: [read]\nNo closing fence.", source_in(vscode)).definition);
  CHECK_FALSE(read_agent_file("# Title\ntools: [read]\n", source_in(vscode)).definition);
}

TEST_CASE("patterns keep their order and their limits") {
  const auto limited = agent(claude, "tools: [Agent(one, two), Bash(git diff:*), WebFetch(domain:a.org), mcp__db]");
  CHECK(decision(limited, "bash", "git diff x") == Access::available);
  CHECK(decision(limited, "bash", "git push") == Access::deny);
  CHECK(decision(limited, "task", "two") == Access::available);
  CHECK(decision(limited, "task", "three") == Access::deny);
  CHECK(decision(limited, "webfetch", "a.org") == Access::available);
  CHECK(decision(limited, "mcp__db__query", "") == Access::available);
  CHECK(decision(limited, "mcp__dbx__query", "") == Access::deny);

  const auto ordered = agent(opencode,
                             "tools: {my_db_*: false}\npermission:\n  bash:\n    *: ask\n    git *: allow\n"
                             "    git push *: deny\n  edit: {'**/*.key': deny}");
  CHECK(decision(ordered, "bash", "ls") == Access::ask);
  CHECK(decision(ordered, "bash", "git log") == Access::allow);
  CHECK(decision(ordered, "bash", "git push x") == Access::deny);
  CHECK(decision(ordered, "write", "top.key") == Access::deny);
  CHECK(decision(ordered, "mcp__my_db__query", "") == Access::deny);
  CHECK(decision(agent(gemini, "tools: ['*']"), "task", "any") == Access::deny);
  CHECK(decision(agent(ours, "mcp: [db]"), "mcp__other__query", "") == Access::deny);
}

TEST_CASE("a description is read as it was meant, and never swallows the tools") {
  const auto description = [](std::string_view written) {
    const auto read = agent(claude, fmt::format("description: {}\ntools: Read", written));
    CHECK(read.tools.access_to("bash") == Access::deny);
    CHECK(read.tools.access_to("read") == Access::available);
    return read.description;
  };
  CHECK(description("Checks two things: style and tests") == "Checks two things: style and tests");
  CHECK(description("fix #12 now # a comment") == "fix #12 now");
  CHECK(description("!important {{X}}") == "!important {{X}}");
  CHECK(description("\"never closed") == "never closed");
  CHECK(description("'it's fine'") == "it's fine");
  CHECK(description("\"a\" or \"b\" do") == "\"a\" or \"b\" do");
  CHECK(description("\"one\\ntwo\"") == "one\ntwo");
  CHECK(description("one\n  two\nversion: 3") == "one two");
  CHECK(description(">-\n  one\n  tools: all") == "one tools: all");
  CHECK(description("|\n  one\n  ---\n  two") == "one\n---\ntwo");
  CHECK(description("Use it:\n<example>\nContext: x\nuser: \"hi\"\nNote: y\n</example>") ==
        "Use it: <example> Context: x user: \"hi\" Note: y </example>");
}

TEST_CASE("the vendors' other fields reach the one definition") {
  const auto code = agent(vscode,
                          "model: [A (copilot), B]\nagents: ['SE: One', Two]\nuser-invokable: false\ninfer: false\n"
                          "handoffs:\n  - label: Go\n    agent: SE: One\n    prompt: 好，继续\n    send: true");
  CHECK(code.models == Strings{"A (copilot)", "B"});
  CHECK(code.agents == Strings{"SE: One", "Two"});
  CHECK((!code.user_invocable && !code.model_invocable && code.mode == protocol::AgentMode::all));
  REQUIRE(code.handoffs.size() == 1);
  CHECK((code.handoffs[0].agent == "SE: One" && code.handoffs[0].prompt == "好，继续" && code.handoffs[0].send));
  CHECK_FALSE(agent(vscode, "agents: *").agents);
  CHECK(agent(vscode, "agents: []").agents == Strings());

  CHECK(agent(claude, "model: inherit").models.empty());
  CHECK(agent(claude, "maxTurns: 7").budget.steps == 7);
  CHECK(agent(claude, "permissionMode: plan").permission_mode == protocol::Mode::read_only);
  CHECK_FALSE(agent(claude, "permissionMode: bypassPermissions").permission_mode);
  CHECK(agent(gemini, "timeout_mins: 2").budget.seconds == 120);
  CHECK(agent(cursor, "readonly: true").permission_mode == protocol::Mode::read_only);
  CHECK_FALSE(agent(opencode, "hidden: true").user_invocable);
}

TEST_CASE("Verdent's policy is read from the body") {
  const auto read = agent(verdent, "",
                          "Be brief.\n\n**Invocation policy (strict):** on request.\n\nWhen to use:\n- one\n"
                          "  more\n- two\n\n## When NOT to use\n1. three\n\nOther:\n- four");
  CHECK(read.strict);
  CHECK(read.when_to_use == Strings{"one more", "two"});
  CHECK(read.when_not_to_use == Strings{"three"});
  CHECK_FALSE(agent(verdent, "", "Invocation policy (flexible): not strict.").strict);
  CHECK(agent(verdent, "", "invocation policy（Strict）：只在要求时").strict);
  CHECK(agent(verdent, "", "Invocation policy (sometimes)").strict);
}

TEST_CASE("our own dialect is written as it is read") {
  const auto original = agent(ours, R"(description: "One: \"two\"\n---\ntools: [bash] # “three”"
mode: all
invocation: strict
user_invocable: no
agents: [x y]
model: [a/b, c]
effort: High
tools: {read: allow, knowledge: true, bash: {"git *": ask}}
permission_mode: edit
budget: {tokens: 1_000, usd: 0.5}
isolation: worktree
background: true
knowledge: [./docs/, ~/notes]
skills: one, two
mcp: {db: {command: serve, args: [-p, 1]}}
handoffs: [{agent: next, prompt: "Go: on"}])");
  CHECK(original.knowledge == Strings{"/w/docs", "/home/notes"});
  CHECK(original.mcp_servers == R"({"db":{"command":"serve","args":["-p","1"]}})");
  CHECK((original.strict && original.background && original.isolation && original.budget.usd == 0.5));

  const auto written = write_agent_file(original, "/w");
  const auto again = read_agent_file(written, source_in(ours)).definition;
  REQUIRE(again);
  CHECK(again->description == original.description);
  CHECK(again->knowledge == original.knowledge);
  CHECK(write_agent_file(*again, "/w") == written);
}

TEST_CASE("a prompt file chooses its agent and grants nothing") {
  const auto prompt = [](std::string_view fields) {
    return *read_prompt_file(fmt::format("---\n{}\n---\nGo.", fields), source_in(vscode)).definition;
  };
  CHECK(prompt("agent: My Agent").agent == "My Agent");
  CHECK_FALSE(prompt("mode: 'agent'").agent);
  CHECK(prompt("mode: ask").permission_mode == protocol::Mode::read_only);
  CHECK(prompt("argument-hint: [file] [line]").argument_hint == "[file] [line]");
  CHECK(prompt("tools: {bash: allow}").tools.value_or(permission::Rules()).list.back().access == Access::available);
}

TEST_CASE("a prompt's variables are filled once, and the rest is left alone") {
  const auto expanded = [](std::string body, std::string_view arguments) {
    return expand({.body = std::move(body)}, arguments, "/w/app",
                  std::vector<protocol::Attachment>{{"src/a.b.c:3-4", "x"}});
  };
  CHECK(expanded("${input:a:hint} ${input:b} ${input:c}", "a=1 more b=\"${file} 2\" z=3") ==
        "1 ${file} 2 ${input:c}\n\nmore z=3");
  CHECK(expanded("${workspaceFolderBasename} ${file} ${fileBasenameNoExtension} ${selection}", "") ==
        "app /w/app/src/a.b.c a.b x");
  CHECK(expanded("${KIND=\"a|b\"} $1 ${ $ARGUMENTS$", "all of it") == "${KIND=\"a|b\"} $1 ${ all of it$");
}

TEST_CASE("a skill may be closed to models") {
  const auto skill =
      read_skill_file("---\ndescription: x\ndisable-model-invocation: true\n---\nHow.", source_in(claude));
  REQUIRE(skill.definition);
  CHECK((skill.name == "a" && skill.definition->folder == "/w" && !skill.definition->model_invocable));
}

}  // namespace
}  // namespace subagentd::catalog
