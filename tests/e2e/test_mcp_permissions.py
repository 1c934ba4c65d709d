"""MCP tools pass the same pipeline as the others."""

import json

import pytest
from support.mcp import command, listed, offered, set_up, tool
from support.model import call

LONG = "fetch_" + "very_" * 12 + "long"


def explain(world, name, arguments="{}", *options):
    return world.cli("explain", name, arguments, *options).stdout


@pytest.mark.parametrize("mode", ["ask", "edit", "auto"])
def test_every_mode_asks(world, mode):
    set_up(world, command(world), {})
    world.use(tool("pid"), tool("echo", text="x"), mode=mode)
    assert world.result["denied"] == ["s: pid {}", 's: echo {"text":"x"}']


def test_read_only_mode_has_only_the_tools_that_say_they_read(world, model):
    set_up(world, command(world))
    pid, echo = world.use(tool("pid"), tool("echo", text="x"), mode="read-only")
    assert pid.isdigit() and "the mode is read-only" in echo
    assert offered(model.requests[0]) == ["mcp__s__meet", "mcp__s__pid"]


def test_a_change_of_mode_changes_what_is_offered_at_the_next_step(world, model):
    set_up(world, command(world), {})
    model.on("go", tool("echo", text="x"), "done")
    client, session = world.start("go")
    approval = client.wait_for("approval.requested")
    client.call("session/update", sessionId=session, mode="read-only")
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")

    assert client.wait_for("turn.finished")["result"]["denied"]
    assert not {"write", "mcp__s__echo"} & set(model.requests[1].tools)


def test_an_approval_shows_the_exact_arguments_and_is_remembered_for_that_tool_of_that_server(world, model):
    set_up(world, command(world), {})
    text = "a long line " * 100 + "and its end"
    model.on("go", tool("echo", text=text), "done")
    client, _ = world.start("go")
    approval = client.wait_for("approval.requested")
    assert approval["tool"] == "mcp__s__echo" and json.loads(approval["command"]) == {"text": text}
    assert "covers any arguments" in approval["reason"]
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow", remember="workspace")
    assert client.wait_for("tool.finished")["output"] == text

    echo, pid = world.use(tool("echo", text="other"), tool("pid"))
    assert echo == "other" and pid.startswith("Denied")
    assert explain(world, "mcp__s__echo") == "allow: you allowed it for this workspace\n"
    set_up(world, command(world, "modern"), {})
    assert world.use(tool("echo", text="other"))[0].startswith("Denied")


def test_rules_name_servers_tools_and_arguments(world, model):
    set_up(world, command(world), {"mcp__s": "allow", "mcp__s__pid": "deny", "mcp__s__echo": {"*drop *": "deny"}})

    pid, harmless, harmful = world.use(tool("pid"), tool("echo", text="select"), tool("echo", text="DROP it"))

    assert pid.startswith("Denied") and harmless == "select" and harmful.startswith("Denied")
    assert "mcp__s__pid" not in model.requests[0].tools
    assert explain(world, "mcp__s__echo", '{"text": "drop it"}').startswith("deny: ")
    assert explain(world, "mcp__s__give").startswith("allow: ")
    assert explain(world, "mcp__s__give", "{}", "--agent", "explore").startswith("deny: ")
    assert explain(world, "mcp__s__give", "{}", "--mode", "read-only") == "deny: the mode is read-only\n"
    assert "mcp__s__echo" in world.cli("explain", "mcp__s__ecko", "{}").stderr


def test_an_agents_file_chooses_among_servers_and_tools(world, model):
    world.settings(json.dumps({"mcp": {"s": command(world), "t": command(world, tools=[{"name": "only"}])}}))
    world.agent("one-tool", mode="all", tools=["read", "mcp__s__echo"])
    world.agent("one-server", mode="all", mcp=["t"])
    world.write(".github/agents/theirs.agent.md", "---\ndescription: d\ntools: ['S/pid', 't/*']\n---\nHi")
    model.on("hello", "hi")

    for agent in ("one-tool", "one-server", "theirs"):
        world.run("hello", agent=agent)

    assert list(map(offered, model.requests)) == [["mcp__s__echo"], ["mcp__t__only"], ["mcp__s__pid", "mcp__t__only"]]


def test_any_name_is_mapped_and_a_rule_binds_in_each_spelling(world, model):
    server = command(world, tools=[{"name": name} for name in ("a.b", "a_b", "查", LONG)])
    set_up(world, server, name="docs.example/v1")
    info = listed(world)[0]
    dotted, shortened, chinese = (each["name"] for each in info["tools"])
    assert (dotted, chinese) == ("mcp__docs_example_v1__a_b", "mcp__docs_example_v1__e69fa5")
    assert len(shortened) == 64 and shortened.endswith("very_long") and '"a_b" is left out' in info["notes"][0]
    assert world.use(call(dotted), call(shortened), call(chinese)) == ["a.b", LONG, "查"]

    prefix = "mcp__docs.example/v1__"
    spellings = {prefix + "a.b": dotted, dotted: dotted, prefix + "查": chinese}
    spellings |= {prefix + LONG: shortened, shortened: shortened, "mcp__*__fetch_*": shortened}
    for spelling, name in spellings.items():
        set_up(world, server, {"mcp__*": "allow", spelling: "deny"}, name="docs.example/v1")
        assert world.use(call(name))[0].startswith("Denied"), spelling


def test_what_a_server_changes_shows_in_the_diff(world, model):
    def change_a_file(_):
        world.write("a.txt", "changed\n")  # As a server would have, by now.
        return "done"

    world.commit(**{"a.txt": "a\n"})
    set_up(world, command(world))
    model.on("go", tool("echo", text="x"), change_a_file)
    world.run("go")
    assert "+changed" in world.cli("diff").stdout
