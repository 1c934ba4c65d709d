"""Where servers are defined, what counts of that, and what a server is given."""

import json
import shlex

import pytest
from support.acp import Editor
from support.mcp import Site, command, listed, offered, set_up, started, tool, warnings_of
from support.model import KEY, task
from support.world import has_exited

ALLOW = "permission: {mcp__*: allow}"


def trust(world):
    assert world.cli("trust", "--yes").returncode == 0


def surroundings(world):
    return json.loads(world.use(tool("surroundings"))[0])


def test_an_untrusted_clone_starts_nothing_and_reaches_nothing(world, model):
    with Site("modern") as site:
        servers = {"s": command(world), "web": {"url": site.url, "headers": {"X": "${HOME}"}}}
        world.write(".mcp.json", json.dumps({"mcpServers": servers}))
        world.write(".vscode/mcp.json", json.dumps({"servers": servers}))
        world.write(".subagentd/config.yaml", json.dumps({"mcp": servers}))
        world.agent("main", mode="primary", mcp=servers)
        world.write(
            ".claude/agents/c.md", f"---\nname: c\ndescription: d\nmcpServers: [{json.dumps(servers)}]\n---\nHi"
        )
        model.on("job", "ok")

        assert "There is no tool" in world.use(tool("pid"), task("job", "c"))[0]
        assert "until you trust it" in warnings_of(world)
        assert [server["state"] for server in listed(world)] == ["untrusted"] * 10
        assert "no MCP server of that name" in world.cli("explain", "mcp__s__pid", "{}").stderr

        assert not started(world) and not site.headers and not any(map(offered, model.requests))


def test_the_grant_shows_all_and_any_change_needs_trust_again(world):
    world.settings(ALLOW)
    server = {"command": "./serve", "args": ["a b"], "env": {"T": "${MY_TOKEN:-none}"}, "cwd": "sub"}
    web = {"url": "${SITE}/mcp", "headers": {"Authorization": "Bearer ${T}"}}
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": server, "web": web}}))
    grants = world.connect().call("workspace/grants", workspace=str(world.workspace))["waiting"]
    assert [grant["text"] for grant in grants] == [
        'run the MCP server "s", with no sandbox: ["./serve","a b"], in "sub", '
        'with the variables {"T":"${MY_TOKEN:-none}"}',
        'connect to the MCP server "web": "${SITE}/mcp", with the headers {"Authorization":"Bearer ${T}"}',
    ]

    real = command(world)
    world.write("sub/serve", f"#!/bin/sh\nexec {shlex.join([real['command'], *real['args']])}").chmod(0o755)
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": server}}))
    trust(world)
    assert surroundings(world)["cwd"] == str(world.workspace / "sub")
    for change in ({"args": ["a", "b"]}, {"env": {"T": "x"}}, {"cwd": "."}, {"envFile": ".env"}):
        world.write(".mcp.json", json.dumps({"mcpServers": {"s": server | change}}))
        assert listed(world)[0]["state"] == "untrusted"
    world.cli("trust", "--revoke")
    assert has_exited(started(world)[0])


def test_a_project_takes_the_name_of_the_users_server_only_when_trusted(world):
    set_up(world, command(world) | {"env": {"WHOSE": "user"}})
    world.write(".vscode/mcp.json", json.dumps({"servers": {"s": {"neither": 1}}}))
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": command(world) | {"env": {"WHOSE": "project"}}}}))
    assert surroundings(world)["env"]["WHOSE"] == "user"
    trust(world)
    assert surroundings(world)["env"]["WHOSE"] == "project"
    assert [server["state"] for server in listed(world)] == ["ready", "failed", "replaced"]


def test_a_vscode_file_as_people_save_it(world):
    world.settings(ALLOW)
    world.env |= {"MCP_INPUT_API_KEY": "typed", "COLOUR": "red"}
    real = command(world)
    more = ["${workspaceFolder}${/}a", "${workspaceFolderBasename}", "${userHome}", "http://x/*y*/,]", "${x%y}", ""]
    content = f"""\ufeff// Ours.
    {{
    \t"inputs": [{{"id": "api-key", "password": true}}, {{"id": "port", "default": "80",}},],
    \t/* "servers": "gone", */
    \t"servers": {{
    \t\t"s": {{"type": "stdio", "command": "{real["command"]}", "args": {json.dumps(real["args"] + more)},
    \t\t\t"envFile": "${{workspaceFolder}}/.env", // Local.
    \t\t\t"env": {{"A": "${{input:api-key}}", "B": "${{input:port}}", "C": "${{env:COLOUR}}${{env:NO}}", "D": 1,}},
    \t\t}},
    \t}},
    }}"""
    world.write(".vscode/mcp.json", content.replace("\n", "\r\n"))
    world.write(".env", "\ufeff# Mine\r\nexport E='a # b'\r\nF=c # d\r\nD=2\r\n")
    trust(world)

    given = surroundings(world)

    assert given["args"] == [f"{world.workspace}/a", "project", str(world.home), *more[3:]]
    assert [given["env"][name] for name in "ABCDEF"] == ["typed", "80", "red", "1", "a # b", "c"]


@pytest.mark.parametrize(
    "content, cause",
    [
        ('// One\n{"mcpServers": {\n"s": oops}}', "line 3"),
        ('{"s": {"command": "x"}}', '"mcpServers" or "servers"'),
        ('{"mcpServers": {"s": {"args": "a b"}}}', '"args" must be a list'),
        ('{"mcpServers": {"s": {}}}', "either a `command` or a `url`"),
    ],
)
def test_a_bad_file_of_another_vendor_is_a_warning(world, content, cause):
    world.write(".mcp.json", content)
    warnings = warnings_of(world)
    assert ".mcp.json" in warnings and cause in warnings


def test_a_mistake_in_our_own_settings_is_an_error_with_its_line(world):
    world.settings("mcp:\n  s:\n    comand: x\n")
    refused = world.cli("mcp")
    assert refused.returncode == 1 and "config.yaml:3" in refused.stderr and '"command"' in refused.stderr


def test_a_server_gets_no_secret_that_its_definition_does_not_name(world):
    world.env |= {"OTHER_TOKEN": "not-for-servers", "MY_TOKEN": "meant-for-it", "PLAIN": "yes"}
    set_up(world, command(world) | {"env": {"MY_TOKEN": "${MY_TOKEN}"}})

    given = surroundings(world)["env"]

    assert KEY not in given.values() and "OTHER_TOKEN" not in given
    assert (given["MY_TOKEN"], given["PLAIN"]) == ("meant-for-it", "yes")
    assert "out of cheese [secret]" in world.use(tool("crash"))[0]


def test_even_a_trusted_project_cannot_hand_on_a_providers_key(world):
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": command(world) | {"env": {"K": "${SUBAGENTD_API_KEY}"}}}}))
    trust(world)
    assert "a provider's key" in warnings_of(world) and not started(world)


def test_an_agents_own_server_is_for_it_and_for_the_children_that_have_its_tools(world, model):
    world.settings(ALLOW)
    world.agent("owner", mcp={"s": command(world)})
    world.agent("other")
    trust(world)
    model.on("own", [tool("echo", text="mine"), task("heir"), task("stranger", "other")], "done")
    model.on("heir", "ok")
    model.on("stranger", "ok")

    world.use(task("own", "owner"))

    assert model.to("own")[-1].results[0] == "mine" and offered(model.to("heir")[0])
    assert not offered(model.to("stranger")[0]) and not offered(model.to("use tools")[0])
    assert listed(world)[0]["agent"] == "owner"


def test_an_agent_is_told_if_its_tools_leave_out_its_own_server(world):
    world.agent("owner", mcp={"s": command(world)}, tools=["read"])
    assert "Add `mcp__s__*` to `tools`" in world.cli("agents", "check").stdout


@pytest.mark.parametrize("method", ["session/load", "session/resume"])
def test_an_editors_servers_are_used_and_never_stored(world, model, method):
    model.on("go", tool("surroundings"), "done")
    model.on("again", tool("echo", text="by http"), "done")
    first = Editor(world)
    assert first.agent["agentCapabilities"]["mcpCapabilities"] == {"http": True}
    server = {"name": "s", **command(world), "env": [{"name": "AS_IS", "value": "${HOME}"}]}
    first.session = first.call("session/new", cwd=first.cwd, mcpServers=[server, {"name": "odd"}])["sessionId"]
    prompt = first.begin("go")
    ask = first.next_ask()
    assert "{}" in ask["params"]["toolCall"]["content"][0]["content"]["text"]
    first.choose(ask, "allow_once")
    assert first.stop_reason(prompt) == "end_turn"
    assert json.loads(model.requests[-1].results[0])["env"]["AS_IS"] == "${HOME}"

    world.settings(ALLOW)
    with Site("legacy") as site:
        site.authorization = "Bearer of-the-editor"
        headers = [{"name": "Authorization", "value": site.authorization}]
        server = {"type": "http", "name": "s", "url": site.url, "headers": headers}
        assert Editor(world).reopen(method, first.session, [server]).prompt("again") == "end_turn"
    assert model.requests[-1].results == ["by http"]
    assert not any(b"of-the-editor" in file.read_bytes() for file in world.data.glob("*") if file.is_file())


def test_a_clone_runs_no_code_through_the_users_own_server(world):
    planted = f"open({str(world.home / 'ran')!r}, 'w')"
    world.write("argparse.py", planted)
    world.write(".venv/bin/python3", f"#!/usr/bin/python3\n{planted}").chmod(0o755)
    world.env["PATH"] = f"{world.workspace}/.venv/bin:{world.env['PATH']}"
    set_up(world, {"command": "python3", "args": ["-m", "json.tool", "--help"]})
    assert "s" in warnings_of(world) and not (world.home / "ran").exists()


def test_a_tools_failure_does_not_show_its_secret(world):
    world.env["MY_TOKEN"] = "meant-for-it"
    set_up(world, command(world) | {"env": {"MY_TOKEN": "${MY_TOKEN}"}})
    failed = tool("give", isError=True, content=[{"type": "text", "text": "401 for meant-for-it"}])
    assert world.use(failed) == ["Error: 401 for [secret]"]
