"""The limits of docs/limits.md, each just past its value, in a daemon whose memory and CPU time are capped.

The refusal names the limit, and the daemon goes on serving.
"""

import json
import os
import resource
import struct
from pathlib import Path

import pytest
from support.client import Client, request
from support.model import HANG, Stream, call, chunk, task
from support.world import BINARY

KIB, MIB = 1 << 10, 1 << 20
HAS_SHADOW_MEMORY = b"san_init" in Path(BINARY).read_bytes()


@pytest.fixture
def client(world):
    connection = world.connect()
    pid = connection.call("daemon/status")["pid"]
    if not HAS_SHADOW_MEMORY:
        resource.prlimit(pid, resource.RLIMIT_DATA, (512 * MIB,) * 2)
        resource.prlimit(pid, resource.RLIMIT_CPU, (30, 30))
    yield connection
    assert world.daemon_pid() == pid


def sparse(world, path, size, start=b"text\n" * 2000):
    os.truncate(world.write(path, start), size)


MESSAGES = {
    "32 MiB": lambda: b'"' + b"x" * (32 * MIB - 1) + b'"',
    "128": lambda: b"[" * 129 + b"]" * 129,
    "1000000": lambda: b'{"params":[' + b"0," * 1_000_001 + b"0]}",
    "1000": lambda: json.dumps([request("daemon/status")] * 1001).encode(),
}


@pytest.mark.parametrize("limit", MESSAGES)
def test_a_message(client, limit):
    client.socket.sendall(MESSAGES[limit]() + b"\n")
    refusal = client.read()["error"]
    assert refusal["code"] == 1002 and limit in refusal["message"].replace(",", "")


@pytest.fixture
def busy(world, model, client):
    model.on("hang", Stream([HANG]))
    session = client.call("session/create", workspace=str(world.workspace))["sessionId"]
    client.call("session/prompt", sessionId=session, prompt="hang")
    return session


def test_open_requests(client, busy):
    for number in range(10_001):
        client.write(request("session/wait", f"wait {number}", sessionId=busy))
    refusal = client.read()
    assert (refusal["id"], refusal["error"]["code"]) == ("wait 10000", 1003)


def test_waiting_prompts(client, busy):
    for _ in range(100):
        client.call("session/prompt", sessionId=busy, prompt="more")
    assert client.error("session/prompt", sessionId=busy, prompt="more").code == 1003


def test_subscriptions(world, client):
    def subscribe():
        client.write(request("session/create", "new", workspace=str(world.workspace)))
        session = client.read()["result"]["sessionId"]
        client.write(request("session/subscribe", "watch", sessionId=session, afterSeq=1))
        return client.read()

    assert all("result" in subscribe() for _ in range(1000))
    assert subscribe()["error"]["code"] == 1003


def test_clients(world, client):
    others = [Client(world.socket) for _ in range(512)]
    assert others[-1].read()["error"]["code"] == 1003
    others.pop().close()
    for other in others:
        other.notify("exit")
        assert other.read() is None
        other.close()


def png(width):
    return b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", width, 1) + bytes(20)


CALLS = {
    "100 KiB": lambda _: call("bash", command="#" * (100 * KIB + 1)),
    "3600": lambda _: call("bash", command="true", timeout_seconds=3601),
    "20": lambda _: call("question", question="Which?", options=["a"] * 21),
    "200": lambda _: call("todo", items=[{"text": "a", "status": "pending"}] * 201),
    "1024": lambda _: call("glob", pattern="a" * 1025),
    "256": lambda _: call("glob", pattern="{" + ",".join(map(str, range(257))) + "}"),
    "64 KiB": lambda _: task("child", output_schema={"description": "x" * 64 * KIB}),
    "8192": lambda world: call("webfetch", url=f"{world.model.url}/".ljust(8 * KIB + 1, "a")),
    "4095": lambda _: call("read", path="a/" * 2048),
    "32 MiB": lambda world: sparse(world, "a", 32 * MIB + 1) or call("edit", path="a", old="text", new="b"),
    "3 MiB": lambda world: sparse(world, "a.png", 3 * MIB + 1, png(1)) or call("read", path="a.png"),
    "8000": lambda world: call("read", path=str(world.write("a.png", png(8001)))),
}


@pytest.mark.parametrize("limit", CALLS)
def test_a_tool_call(world, client, limit):
    [told] = world.use(CALLS[limit](world), mode="auto")
    assert told.startswith("Error:") and limit in told, told[:500]


def test_jobs(world, client):
    told = world.use(*[call("bash", command="sleep 600", background=True)] * 17, mode="auto")
    assert told[15].startswith("Started") and told[16].startswith("Error:") and "16" in told[16]


def test_paths_to_hide(world, client):
    for number in range(1001):
        world.write(f"{number}.pem", "")
    assert "over 1000 paths" in world.use(call("bash", command="true"))[0]


@pytest.mark.parametrize("line", ["env " * 9 + "true", "true;" * 2001, "eval " * 17 + "'true; true'"], ids=len)
def test_a_command_line_that_is_too_much_to_judge_is_asked_about(world, client, line):
    assert (
        client.call("permission/explain", workspace=str(world.workspace), tool="bash", input=line)["decision"] == "ask"
    )


def calls_chunk(count):
    return chunk("tool_calls", tool_calls=[{"id": f"c{n}", "function": {"name": "list"}} for n in range(count)])


REPLIES = {
    "16 MiB": lambda: [b"data: " + b"x" * (16 * MIB + 1), HANG],
    "10000": lambda: [calls_chunk(10_001)],
    "268435456": lambda: [b": " + b"x" * (MIB - 4) + b"\n\n"] * 256 + [b"\n"],
}


@pytest.mark.parametrize("limit", REPLIES)
def test_a_reply(world, model, client, limit):
    model.on("go", Stream(REPLIES[limit]()))
    result = world.run("go")
    assert result["status"] == "failed" and limit in result["error"]["message"].replace(",", "")


def many_files(world):
    for number in range(10_001):
        world.write(f".subagentd/agents/{number}.txt", "")


AGENT_FILES = {
    "1 MiB": lambda world: sparse(world, ".subagentd/agents/a.md", MIB + 1, b"---\nname: a\n---\n"),
    "64 KiB": lambda world: world.agent("a", description="x" * 64 * KIB),
    "128": lambda world: world.write(".subagentd/agents/a.md", f"---\nname: {'a' * 129}\ndescription: d\n---\n"),
    "2000": lambda world: world.agent("a", tools={"bash": {f"c{number}": "deny" for number in range(2001)}}),
    "8 ": lambda world: world.write(f".subagentd/agents/{'a/' * 9}a.md", "---\nname: a\ndescription: d\n---\n"),
    "10000": many_files,
    "32 MiB": lambda world: [world.agent(f"a{number}", "x" * (MIB - 100)) for number in range(34)],
}


@pytest.mark.parametrize("limit", AGENT_FILES)
def test_agent_files(world, client, limit):
    AGENT_FILES[limit](world)
    said = str(client.call("agent/list", workspace=str(world.workspace))["diagnostics"]).replace(",", "")
    assert limit in said.replace(str(world.root), ""), said[:500]


SETTINGS = {
    "1 MiB": "#" * (MIB + 1),
    "32": "limits: {max_depth: 33}",
    "100000": "limits: {max_sessions: 100001}",
    "1000000": "limits: {max_steps: 1000001}",
    "1000000000000": "limits: {max_tokens: 1000000000001}",
    "86400": "limits: {stream_idle_seconds: 86401}",
    "4096": "providers: {openai: {max_concurrent: 4097}}",
}


@pytest.mark.parametrize("limit", SETTINGS)
def test_settings(world, client, limit):
    world.settings(SETTINGS[limit])
    refusal = client.error("agent/list", workspace=str(world.workspace))
    assert refusal.code == 1005 and limit in refusal.message.replace(str(world.root), "")


def test_a_comparison(world, client):
    world.write("a", "old\n" + "line\n" * (8 * MIB // 5))
    world.use(call("edit", path="a", old="old", new="new"), mode="edit")
    assert "8 MiB" in client.error("session/compare", sessionId=world.result["sessionId"], path="a").message


def test_an_attached_file(world, model, client):
    world.write("a.txt", "x" * (64 * KIB + 1))
    model.on("Read", "ok")
    world.run("Read #a.txt")
    assert "xxx" not in model.requests[0].prompt and "a.txt" in model.requests[0].prompt


def test_a_long_key_over_a_long_list_takes_memory_for_one(world, client):
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": {"command": "true", "k" * 100_000: [0] * 100_000}}}))
    assert len(client.call("workspace/grants", workspace=str(world.workspace))["waiting"]) == 1
