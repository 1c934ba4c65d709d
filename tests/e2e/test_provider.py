import json
import socket

import pytest
from support.model import HANG, KEY, USAGE, Refusal, Stream, call, chunk, in_turn

AT_ONCE = {"retry-after-ms": 1}


def whole_call(path, **fields):
    return {"function": {"name": "read", "arguments": json.dumps({"path": path})}, **fields}


def test_one_connection_serves_a_whole_loop(world, model):
    model.on("loop", *[call("list")] * 5, "done")
    assert world.run("loop")["text"] == "done"
    assert len({request.client_port for request in model.requests}) == 1
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert model.requests[0].body["model"] == "scripted"


@pytest.mark.parametrize(
    "fields",
    [
        [{"id": "a"}, {"id": "b"}],
        [{"id": "a", "index": 0}, {"id": "b", "index": 0}],
        [{"index": 0}, {"index": 1}],
        [{"id": "same", "index": 0}, {"id": "same", "index": 1}],
        [{}, {}],
    ],
)
def test_two_calls_are_two_however_a_server_marks_them(world, model, fields):
    world.write("a", "A")
    world.write("b", "B")
    calls = [chunk(tool_calls=[whole_call(path, **marks)]) for path, marks in zip("ab", fields)]
    model.on("go", Stream([*calls, chunk("stop")]), "done")
    world.run("go")
    assert model.requests[-1].results == ["1\tA\n", "1\tB\n"]


def test_odd_chunks_and_splits_lose_nothing(world, model):
    events = [
        {"choices": []},
        {"choices": [{}]},
        chunk(content="héllo "),
        chunk("stop", content="世界"),
        {"usage": USAGE},
    ]
    text = ": keep-alive\r\n\r\n" + "".join(f"data:{json.dumps(event, ensure_ascii=False)}\r\n\r\n" for event in events)
    model.on("go", Stream([bytes([byte]) for byte in text.encode()]))
    result = world.run("go")
    assert (result["text"], result["usage"]["inputTokens"]) == ("héllo 世界", 100)


def test_a_server_that_stays_open_after_done_does_not_hold_the_turn(world, model):
    model.on("go", Stream([chunk("stop", content="ok"), b"data: [DONE]\n\n", HANG]))
    assert world.run("go")["status"] == "completed"


def test_a_broken_stream_is_tried_again_and_its_text_is_void(world, model):
    model.on("go", in_turn(Refusal(429, "slow down", AT_ONCE), Stream([chunk(content="false start")]), "whole"))
    client, session = world.start("go")
    assert client.call("session/wait", sessionId=session)["text"] == "whole"
    assert client.seen("message.delta", text="", restart=True)
    assert len(client.seen("notice", severity="warning")) == 1


def test_a_stream_that_goes_silent_fails_with_what_had_come(world, model):
    world.settings("limits: {stream_idle_seconds: 1}")
    model.on("go", Stream([chunk(content="partial"), HANG]))
    result = world.run("go")
    assert (result["status"], result["text"], len(model.requests)) == ("failed", "partial", 3)
    assert "nothing came for 1 seconds" in result["error"]["message"]


@pytest.mark.parametrize(
    ("reply", "code", "cause", "requests"),
    [
        (Refusal(401, json.dumps({"error": {"message": f"Bad key {KEY}"}})), 1102, "Check the API key in SUBAGENTD", 1),
        (Refusal(404, '{"error": "no such model"}'), 1103, 'no such model. Check the model "scripted"', 1),
        (Refusal(429, '{"error": {"code": "insufficient_quota", "message": "Pay"}}'), 1103, "Pay", 1),
        (Refusal(503, "<html>down</html>", AT_ONCE), 1104, "HTTP 503: <html>down", 3),
        (Refusal(302, "", {"Location": "/v1/elsewhere"}), 1103, "Redirects are not followed", 1),
        (Refusal(200, "<html>a web page</html>"), 1104, "did not answer with an event stream", 1),
        (Stream([{"error": {"message": "overloaded"}}]), 1104, "overloaded", 3),
        (Stream([chunk("content_filter")]), 1105, "content filter", 1),
    ],
)
def test_a_providers_failure_is_named(world, model, reply, code, cause, requests):
    model.on("go", reply)
    result = world.run("go")
    assert (result["status"], result["error"]["code"], len(model.requests)) == ("failed", code, requests)
    assert cause in result["error"]["message"] and KEY not in json.dumps(result)


def test_an_unreachable_provider_is_named_without_its_password(world):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening.getsockname()[1]}"
        ran = world.cli("run", "go", env={"SUBAGENTD_BASE_URL": f"http://me:hunter2@{address}/v1"})
    assert ran.returncode == 1
    assert f"http://{address} could not be reached" in ran.stderr and "hunter2" not in ran.stderr


def test_a_proxy_is_not_used_for_loopback(world, model):
    model.on("go", "ok")
    assert world.cli("run", "--standalone", "go", env={"http_proxy": "http://127.0.0.1:9"}).stdout == "ok\n"
