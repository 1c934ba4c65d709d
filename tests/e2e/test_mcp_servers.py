"""When servers start and end."""

import json
import os
import signal

import pytest
from support.mcp import Site, command, listed, offered, set_up, started, tool, warnings_of
from support.model import task
from support.world import has_exited


def descriptors(pid):
    """Less the sockets, since connections to the model are kept for reuse."""
    links = [os.path.realpath(entry.path) for entry in os.scandir(f"/proc/{pid}/fd")]
    with open(f"/proc/{pid}/net/tcp") as table:
        connections = {f"socket:[{line.split()[9]}]" for line in table}
    return len([link for link in links if os.path.basename(link) not in connections])


def wait_until_ready(world):
    while (state := listed(world)[0]["state"]) == "starting":
        pass  # Each listing waits for it.
    assert state == "ready"


def test_fifty_short_children_share_one_process_and_leave_no_descriptor(world, model):
    set_up(world, command(world))
    model.on("child", tool("pid"), lambda request: request.results[0])
    model.on("one", task("child"), "done")
    model.on("fifty", [task(f"child {index}") for index in range(50)], "done")
    client, session = world.start("one")
    client.call("session/wait", sessionId=session)
    pid = client.call("daemon/status")["pid"]
    before = descriptors(pid)

    client.call("session/prompt", sessionId=session, prompt="fifty")
    children = client.call("session/wait", sessionId=session)["children"]

    assert [int(child["text"]) for child in children] == started(world) * 50
    assert len({json.dumps(request.body["tools"]) for request in model.to("child")}) == 1
    assert descriptors(pid) == before


def test_children_that_need_it_at_once_start_it_once(world, model):
    set_up(world, command(world))
    world.agent("lead", mode="primary", tools=["task"])
    world.agent("worker")
    model.on("child", tool("pid"), "done")
    world.use(*[task("child", "worker")] * 10, agent="lead")
    assert len(started(world)) == 1 and len(model.to("child")) == 20


def test_each_workspace_has_its_own(world):
    set_up(world, command(world))
    first = world.use(tool("pid"))
    assert world.use(tool("pid")) == first
    world.workspace = world.write("other/file", "").parent
    assert world.use(tool("pid")) != first


def test_it_is_not_started_for_an_agent_that_could_not_use_it(world, model):
    set_up(world, command(world))
    assert not warnings_of(world, agent="explore")
    set_up(world, command(world), {"mcp__s": "deny"})
    assert not warnings_of(world) and listed(world)[0]["state"] == "disabled"
    assert not started(world)


def test_one_that_was_killed_is_started_again(world):
    set_up(world, command(world))
    first = int(world.use(tool("pid"))[0])
    os.kill(first, signal.SIGKILL)
    assert has_exited(first)
    assert int(world.use(tool("pid"), tool("echo", text="x"), tool("pid"))[-1]) == started(world)[1]


def test_it_is_stopped_when_idle(world):
    set_up(world, command(world) | {"idle_seconds": 0})
    first, _, second = world.use(tool("pid"), tool("echo", text="x"), tool("pid"))
    assert first == second and has_exited(int(first))
    assert world.use(tool("pid")) != [first]


def test_a_changed_definition_replaces_it(world):
    set_up(world, command(world))
    first = world.use(tool("pid"))
    set_up(world, command(world) | {"env": {"A": "1"}})
    assert world.use(tool("pid")) != first and has_exited(int(first[0]))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_it_ends_with_the_daemon_even_if_it_ignores_the_end_of_its_input(world, how):
    set_up(world, command(world, stubborn=True))
    server = int(world.use(tool("pid"))[0])
    daemon = world.daemon_pid()
    os.kill(daemon, how)
    assert has_exited(server) and has_exited(daemon)


def test_a_standalone_run_leaves_none(world, model):
    set_up(world, command(world))
    model.on("go", tool("pid"), lambda request: request.results[0])
    assert has_exited(int(world.cli("run", "--standalone", "go").stdout), patience=0)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_a_slow_one_costs_a_notice_and_joins_later(world, model, era):
    gate = world.root / "gate"
    os.mkfifo(gate)
    server = command(world, era, gate=str(gate))
    set_up(world, server | {"wait_seconds": 3})

    assert "still starting" in warnings_of(world) and not offered(model.requests[0])
    assert listed(world)[0]["state"] == "starting"
    open(gate, "w").close()
    wait_until_ready(world)
    assert world.use(tool("echo", text="at last")) == ["at last"] and len(started(world)) == 1


def test_one_that_has_stopped_answering_is_found_out_after_a_timeout(world, model):
    set_up(world, command(world) | {"wait_seconds": 1, "timeout_seconds": 1})
    wait_until_ready(world)
    os.kill(started(world)[0], signal.SIGSTOP)

    assert "did not answer" in world.use(tool("pid"))[0]
    assert "goes without its tools" in warnings_of(world) and not offered(model.requests[-1])
    os.kill(started(world)[0], signal.SIGCONT)
    wait_until_ready(world)


@pytest.mark.parametrize("program", ["sleep", "yes"])
def test_a_turn_that_waits_for_a_silent_one_or_a_flood_can_be_cancelled(world, program):
    set_up(world, {"command": program, "args": ["1000"], "wait_seconds": 1000})
    client, session = world.start("hello")
    client.wait_for("notice", text="Waiting for MCP servers to start.")
    client.call("session/cancel", sessionId=session)
    assert client.wait_for("turn.finished")["result"]["status"] == "cancelled"


@pytest.mark.parametrize(
    "server, cause",
    [
        ({"command": "no-such-server"}, "no-such-server is not installed"),
        ({"command": "sh", "args": ["-c", "echo no licence >&2; exit 4"]}, "code 4, and last said: no licence"),
        ({"command": "sh", "args": ["-c", """echo '{"jsonrpc": oops'; cat"""]}, "cannot be read"),
        ({"command": "true", "cwd": "missing"}, "No such file"),
        ({"command": "true", "env": {"A": "${UNSET}"}}, "Set the variable UNSET."),
        ({"url": "file://${workspaceFolder}"}, "must begin with http"),
        ({"url": "${SUBAGENTD_BASE_URL}", "headers": {"A": "1\r\nB: 2"}}, "one line of ASCII"),
    ],
)
def test_a_broken_one_costs_a_notice_and_spoils_no_other(world, model, server, cause):
    world.settings(json.dumps({"mcp": {"bad": server, "s": command(world)}}))

    warnings = warnings_of(world)

    assert 'The MCP server "bad" has failed' in warnings and cause in warnings
    assert "mcp__s__echo" in model.requests[0].tools


def test_a_process_that_starts_just_as_another_ends_is_not_taken_to_have_ended(world):
    world.settings(json.dumps({"mcp": {f"s{index}": {"command": ["sh", "-c", "exit 4"]} for index in range(8)}}))
    assert {server["error"] for _ in range(15) for server in listed(world)} == {"It exited with code 4."}


def test_the_command_lists_each_server_and_shows_that_one_has_gone(world):
    assert "no MCP servers" in world.cli("mcp").stdout
    world.write(".mcp.json", json.dumps({"mcpServers": {"theirs": {"command": "x", "gallery": True}}}))
    with Site("modern") as site:
        set_up(world, {"url": site.url})
        shown = world.cli("mcp")
        assert shown.returncode == 0
        assert f"s: ready, protocol 2026-07-28\n  from {world.home}/.config/subagentd/config.yaml\n" in shown.stdout
        assert "    mcp__s__echo  Says it back.\n" in shown.stdout
        assert "theirs: waits for `subagentd trust`" in shown.stdout and '"gallery" has no effect' in shown.stdout

        site.authorization = "changed"
        shown = world.cli("mcp", "--json")
        assert shown.returncode == 1 and "status 401" in json.loads(shown.stdout)["servers"][1]["error"]


def test_a_dead_servers_question_is_withdrawn(world, model):
    set_up(world, command(world))
    model.on("go", tool("form", message="Sure?", requestedSchema={"properties": {}}), "done")
    client, _ = world.start("go")
    client.wait_for("question.asked")
    os.kill(started(world)[-1], signal.SIGKILL)
    assert client.wait_for("turn.finished")["result"]["status"] == "completed" and client.seen("question.answered")


def test_an_error_that_speaks_of_a_session_is_the_calls_own(world):
    with Site("legacy") as site:
        site.refusal = {"code": -32602, "message": "session_name is required"}
        set_up(world, {"url": site.url})
        assert "session_name is required" in world.use(tool("pid"))[0]
