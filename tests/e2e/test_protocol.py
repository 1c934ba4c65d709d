import json
import os
import re
import socket
import subprocess
import sys

import pytest
from support import schema
from support.client import RpcError, frame, request
from support.model import HANG, OVERFLOW, PATIENCE, Stream, call, chunk, task
from support.world import BINARY

FRAMINGS = ["lines", "headers"]


def test_the_committed_document_is_the_daemons_own(world):
    assert world.connect().call("rpc.discover") == schema.DOCUMENT, "run scripts/update-openrpc"


def test_real_traffic_of_every_method_and_event_fits_the_document(world, model):
    """The client checks each message. This makes sure that there is one of each kind."""
    todo = call("todo", items=[{"text": "work", "status": "pending"}])
    model.on(
        "root",
        [
            todo,
            call("question", question="Sure?"),
            call("bash", command="touch a; echo hi"),
            task("child", isolation="worktree"),
        ],
        "ok",
    )
    model.on("child", Stream([chunk(reasoning_content="hm"), chunk("stop", content="ok")]))
    model.on("steer", [task("child")] * 2, OVERFLOW)
    model.on("[user] root", "summary")
    model.on("[A summary", "ok")
    world.commit()
    world.settings(f"model: p/m\nproviders: {{p: {{base_url: '{model.url}', max_concurrent: 1}}}}")
    client, session = world.start("root")
    workspace = str(world.workspace)

    question = client.wait_for("question.asked")
    client.call("session/prompt", sessionId=session, prompt="steer")
    client.call("question/respond", questionId=question["questionId"], answer="yes")
    approval = client.wait_for("approval.requested")
    assert client.call("approval/list", sessionId=session)["approvals"][0]["command"] == "touch a; echo hi"
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    client.call("session/wait", sessionId=session)
    client.call("session/update", sessionId=session, mode="edit")
    for method in ("session/get", "session/cancel", "session/unsubscribe"):
        client.call(method, sessionId=session)
    for method in ("agent/list", "model/list", "mcp/list", "session/list"):
        client.call(method, workspace=workspace)
    client.call("session/run", workspace=workspace, prompt="child")
    here = {"workspace": workspace}
    for method in ("prompt/list", "workspace/grants", "workspace/trust", "workspace/distrust"):
        client.call(method, **here)
    client.call("prompt/complete", text="@", **here)
    client.call("editor/unsaved", paths=[])
    model.on("Read the file", "no")
    for method in ("setup/survey", "setup/check"):
        client.call(method, **here)
    client.call("setup/jetbrains", program="/usr/bin/subagentd")
    client.call("permission/explain", tool="bash", input="ls", **here)
    made = client.call("agent/create", name="made", description="d", prompt="p", **here)
    client.call("agent/import", path=made["path"], scope="user", **here)
    for method in ("agent/get", "agent/delete"):
        client.call(method, name="made", **here)
    for method in ("session/diff", "session/undo"):
        client.call(method, sessionId=session)
    for method in ("session/export", "usage/report", "report/render", "session/delete"):
        client.call(method, sessionId=session)
    client.call("session/prune", unusedDays=1)
    client.call("connection/configure", cwd=workspace)
    world.connect().call("initialize")
    assert client.call("daemon/stop", onlyIfIdle=True) == {"stopping": False}
    client.notify("$/cancelRequest", id=99)
    for method in ("initialize", "rpc.discover", "daemon/status", "daemon/watch", "daemon/unwatch", "shutdown"):
        client.call(method)
    client.notify("exit")

    assert client.read() is None
    elsewhere = {"session/lagged", "approval/preview", "session/compare", "setup/download", "setup/progress"}
    assert client.methods_used == set(schema.METHODS) - elsewhere - {"daemon/overview"}
    assert {event["type"] for event in client.events} == set(schema.DOCUMENT["x-events"])


@pytest.mark.parametrize("flags", [[], ["--standalone"]])
def test_one_echoed_line_gives_the_result(world, model, flags):
    model.on("hello", "Hi.")
    line = json.dumps(request("session/run", workspace=str(world.workspace), prompt="hello"))
    ran = world.cli("stdio", *flags, input=line + "\n")
    assert ran.returncode == 0
    assert json.loads(ran.stdout)["result"]["text"] == "Hi."


def test_the_script_in_the_docs_works(world, model):
    (script,) = re.findall(r"```python\n(.*?)```", (schema.CHECKOUT / "docs/protocol.md").read_text(), re.S)
    assert len(script.splitlines()) <= 20
    model.on("hello", "Hi.")
    ran = subprocess.run(
        [sys.executable, "-c", script, "hello"],
        env=world.env | {"PATH": os.path.dirname(BINARY)},
        cwd=world.workspace,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert json.loads(ran.stdout)["text"] == "Hi.", ran.stderr


def test_stdio_speaks_content_length_with_the_lsp_lifecycle(world):
    messages = [request("initialize", "é", processId=None, capabilities={}), request("shutdown", 2)]
    messages += [request("daemon/status", 3), {"jsonrpc": "2.0", "method": "exit"}]
    process = world.spawn("stdio", text=False)
    process.stdin.write(b"".join(frame(message, "headers") for message in messages))
    process.stdin.flush()

    replies = [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", process.stdout.read())[1:]]

    assert process.wait(PATIENCE) == 0
    assert (replies[0]["id"], replies[0]["result"]["serverInfo"]["name"]) == ("é", "subagentd")
    assert replies[1]["result"] is None
    assert replies[2]["error"]["code"] == -32600


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_batch_answers_each_request_and_no_notification(world, framing):
    client = world.connect(framing)
    notification = {"jsonrpc": "2.0", "method": "initialized"}
    client.write([notification])
    client.write([request("session/list", "a"), notification, 7, request("nope", "b")])
    replies = client.read()
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        ("a", None),
        (None, -32600),
        ("b", -32601),
    ]


BAD_MESSAGES = {
    "broken JSON": (b'{"jsonrpc": "2.0", "id": 1,, }', -32700, "column 28"),
    "not UTF-8": (b'{"jsonrpc": "2.0", "id": 1, "method": "\xff"}', -32700, "UTF-8"),
    "deep nesting": (b"[" * 100_000, 1002, "deeper than 128"),
    "too many values": (b"[" + b"0," * 1_000_001 + b"0]", 1002, "1000000 values"),
    "over 32 MiB": (b'{"x": "' + b"x" * (32 << 20) + b'"}', 1002, "32 MiB"),
    "empty batch": ([], -32600, "empty"),
    "huge batch": ([{}] * 1001, 1002, "1000"),
    "no version": ({"id": 1, "method": "initialize"}, -32600, "jsonrpc"),
    "bad id": ({"jsonrpc": "2.0", "id": {}, "method": "initialize"}, -32600, '"id"'),
    "no method": ({"jsonrpc": "2.0", "id": 1}, -32600, '"method"'),
    "unknown method": (request("session/rum"), -32601, 'Did you mean "session/run"?'),
    "unknown session": (request("session/wait", sessionId="ses_x"), 1001, "ses_x"),
    "unknown approval": (request("approval/respond", approvalId="a", decision="deny"), 1001, '"a"'),
    "wrong type": (request("session/run", workspace="/", prompt=3), -32602, '"prompt" must be a string, not a number'),
    "nested type": (request("session/create", workspace="/", env={"A": 1}), -32602, '"env.A" must be a string'),
    "missing field": (request("session/run", prompt="x"), -32602, '"workspace" is missing'),
    "misspelt field": (request("session/create", workspace="/", onask="deny"), -32602, 'Did you mean "onAsk"?'),
    "bad choice": (request("session/create", workspace="/", mode="yolo"), -32602, "read-only, ask, edit, auto"),
    "positional": (request("session/get") | {"params": ["x"]}, -32602, "must be an object"),
    "missing workspace": (request("session/create", workspace="/no/such"), 1004, '"/no/such" does not exist'),
    "relative workspace": (request("session/create", workspace="."), 1004, "not an absolute path"),
    "file as workspace": (request("session/create", workspace="/etc/passwd"), 1004, "not a folder"),
    "unknown agent": (request("session/create", workspace="/", agent="mian"), 1001, 'Did you mean "main"?'),
    "empty prompt": (request("session/run", workspace="/", prompt=" "), -32602, "empty"),
}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_bad_message_names_its_fault_and_harms_no_one(world, model, framing):
    model.on("slow", Stream([HANG]))
    bystander, session = world.start("slow")
    client = world.connect(framing)
    for name, (message, code, cause) in BAD_MESSAGES.items():
        client.write(message)
        error = client.read()["error"]
        assert error["code"] == code and cause in error["message"], (name, error)
        assert client.call("daemon/status")["runningTurns"] == 1
    assert bystander.call("session/get", sessionId=session)["status"] == "running"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'Content-Length: 10\r\n\r\n{"jsonrpc": "2.0", "id": 1, "method": "initialize"}', "length was wrong"),
        (b"Content-Length: ten\r\n\r\n{}", 'not "ten"'),
        (b"Content-Length: -1\r\n\r\n{}", 'not "-1"'),
        (b"Content-Type: text/plain\r\n\r\n{}", "no Content-Length"),
        (b"hello\n", 'got "hello"'),
    ],
)
def test_reading_goes_on_after_a_bad_header(world, data, cause):
    client = world.connect("headers")
    client.socket.sendall(data + frame(request("initialize", "next"), "headers"))
    faults = []
    while (reply := client.read())["id"] != "next":
        faults.append(reply["error"]["message"])
    assert any(cause in fault for fault in faults), faults


def test_a_length_that_is_too_long_is_reported_when_the_input_ends(world):
    client = world.connect("headers")
    client.socket.sendall(b"Content-Length: 100\r\n\r\n{}")
    client.socket.shutdown(socket.SHUT_WR)
    assert "promised 100 bytes, but the input ended after 2" in client.read()["error"]["message"]


def test_an_oversized_length_is_refused_before_its_body_comes(world):
    client = world.connect("headers")
    client.socket.sendall(b"Content-Length: 99999999999\r\n\r\n")
    assert client.read()["error"]["code"] == 1002


def test_cancelling_a_run_cancels_its_work(world, model):
    model.on("slow", Stream([HANG]))
    client = world.connect()
    run = client.send("session/run", workspace=str(world.workspace), prompt="slow")
    (stream,) = model.wait_for("slow")
    client.notify("$/cancelRequest", id=run)
    assert client.reply(run)["status"] == "cancelled"
    assert stream.closed.wait(PATIENCE)


def test_neither_leaving_nor_giving_up_a_wait_cancels_the_turn(world, model):
    model.on("slow", Stream([HANG]))
    leaver = world.connect()
    leaver.send("session/run", workspace=str(world.workspace), prompt="slow")
    model.wait_for("slow")
    leaver.close()

    client = world.connect()
    session = client.call("session/list")["sessions"][0]["sessionId"]
    wait = client.send("session/wait", sessionId=session)
    client.notify("$/cancelRequest", id=wait)
    with pytest.raises(RpcError, match="-32800"):
        client.reply(wait)
    assert client.call("daemon/status")["runningTurns"] == 1


def test_requests_sent_together_take_effect_in_order(world, model):
    model.on("slow", Stream([HANG]))
    client = world.connect()
    session = client.call("session/create", workspace=str(world.workspace))["sessionId"]
    for _ in range(5):
        prompt = client.send("session/prompt", sessionId=session, prompt="slow")
        client.send("session/cancel", sessionId=session)
        result = client.call("session/wait", sessionId=session)
        assert (result["turnId"], result["status"]) == (client.reply(prompt)["turnId"], "cancelled")
