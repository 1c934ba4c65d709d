"""One suite for every dialect, against the strict server."""

import base64
import json
from itertools import permutations

import pytest
from support.dialects import BY_API
from support.model import HANG, KEY, Refusal, Reply, Stream, call, in_turn, parts_of
from support.providers import AT_ONCE, PNG, add_agent, entry, go_on, refusal, set_up, watch

IMAGE = base64.b64encode(PNG).decode()
THINK_AND_READ = Reply("Let me look.", [call("read", path="a"), call("list")], "It is in a. 嗯")


@pytest.fixture(params=BY_API)
def api(request, world, model):
    set_up(world, "p/m", {"p": entry(model, request.param)}, limits={"stream_idle_seconds": 30})
    world.write("a", "A")
    return request.param


def bytes_of(reply, request):
    return b"".join(
        part if isinstance(part, bytes) else request.dialect.frame(part) for part in parts_of(reply, request)
    )


def unfinished(text, *then):
    """A stream that stops after `text`."""

    def reply(request):
        parts = parts_of(Reply([text]), request)
        return Stream([*parts[: next(at for at, part in enumerate(parts) if text in json.dumps(part)) + 1], *then])

    return reply


def test_text_reasoning_calls_and_usage_arrive_and_are_replayed(world, model, api):
    model.on("go", THINK_AND_READ, "It says A.")
    client, session = world.start("go")
    result = client.call("session/wait", sessionId=session)

    assert (result["status"], result["text"]) == ("completed", "It says A.")
    assert result["usage"] == {"inputTokens": 200, "outputTokens": 20, "cachedTokens": 0 if api == "ollama" else 80}
    assert client.wait_for("message.completed", role="assistant")["reasoning"] == THINK_AND_READ.reasoning
    first, second = model.requests
    assert second.results[0] == "1\tA\n" and len(second.results) == 2
    assert second.reasoning == [THINK_AND_READ.reasoning] and second.messages[2]["content"] == "Let me look."
    assert first.headers["Authorization"] == f"Bearer {KEY}" and first.client_port == second.client_port


def test_reasoning_streams_to_clients(world, model, api):
    model.on(
        "go",
        lambda request: Stream([*parts_of(THINK_AND_READ, request)[: {"anthropic": 5, "ollama": 2}.get(api, 4)], HANG]),
    )
    client, session = world.start("go")
    while "".join(delta["text"] for delta in client.seen("reasoning.delta")) != THINK_AND_READ.reasoning:
        client.receive()
    client.call("session/cancel", sessionId=session)
    assert model.requests[0].closed.wait(10)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_stream_sent_a_byte_at_a_time_reads_the_same(world, model, api, line_end):
    def bytewise(reply):
        return lambda request: Stream([bytes([byte]) for byte in bytes_of(reply, request).replace(b"\n", line_end)])

    model.on("go", bytewise(THINK_AND_READ), bytewise("héllo 世界 😀"))
    assert world.run("go")["text"] == "héllo 世界 😀"
    assert model.requests[1].reasoning == [THINK_AND_READ.reasoning] and model.requests[1].results[0] == "1\tA\n"


def test_an_emoji_split_between_two_deltas_is_whole(world, model, api):
    model.on("go", Reply(["a\ud83d", "\ude00 \\ud83d \udc00 b"]))
    assert world.run("go")["text"] == "a😀 \\ud83d \ufffd b"


def test_reasoning_is_replayed_byte_for_byte_after_a_restart(world, model, api):
    model.on("go", THINK_AND_READ, Reply("Done.", reasoning="That is all."))
    model.on("more", "ok")
    session = world.run("go")["sessionId"]
    world.cli("stop")

    assert go_on(world, session, "more")["text"] == "ok"

    before, after = (request.raw.replace(',"cache_control":{"type":"ephemeral"}', "") for request in model.requests[1:])
    assert model.requests[-1].reasoning == [THINK_AND_READ.reasoning, "That is all."]
    assert after.startswith(before.removesuffix("]}"))


def test_the_history_is_accepted_when_the_prompt_and_tools_have_changed(world, model, api):
    model.on("go", THINK_AND_READ, "Done.")
    model.on("more", Reply(calls=[call("list")], reasoning="Anew."), "ok")
    add_agent(world, "other", tools=["list"])

    assert go_on(world, world.run("go")["sessionId"], "more", agent="other")["text"] == "ok"

    assert len(model.requests) == 4
    assert model.requests[-1].reasoning == (["Anew."] if api == "anthropic" else [THINK_AND_READ.reasoning, "Anew."])


def test_reasoning_that_is_refused_is_left_out_from_then_on(world, model, api):
    stale = refusal("The block is bound to a different conversation")
    again = Reply(calls=[call("list", path=".")], reasoning="Anew.")
    model.on("go", THINK_AND_READ, in_turn(stale, again), "ok")
    result, notices = watch(world, "go")
    assert result["text"] == "ok" and "without its earlier reasoning" in notices[0]
    assert [request.reasoning for request in model.requests[2:]] == [[], ["Anew."]]


def test_images_reach_the_model_from_a_prompt_and_from_a_tool(world, model, api):
    world.write("dot.png", PNG)
    model.on("look", [call("read", path="dot.png"), call("list")], "A dot.")
    attachment = {"path": "pasted.png", "image": {"mediaType": "image/png", "data": IMAGE}}
    assert world.run("look", attachments=[attachment])["text"] == "A dot."
    assert [request.images for request in model.requests] == [[IMAGE], [IMAGE, IMAGE]]


def test_a_model_that_takes_no_images_is_told_of_them(world, model, api):
    world.write("dot.png", PNG)
    blind = refusal("image input is not supported", 500)
    model.on("look", call("read", path="dot.png"), lambda request: blind if request.images else call("list"), "ok")
    result, notices = watch(world, "look")
    assert result["text"] == "ok" and len(model.requests) == 4 and "without the images" in notices[0]
    assert "An image was left out" in model.requests[-1].results[0]


def test_effort_is_passed_on(world, model, api):
    add_agent(world, "deep", effort="high")
    model.on("go", "ok")
    world.run("go", agent="deep")
    expected = {
        "openai-chat": {"reasoning_effort": "high"},
        "openai-responses": {"reasoning": {"effort": "high", "summary": "auto"}},
        "anthropic": {"output_config": {"effort": "high"}},
        "ollama": {"think": True},
    }
    assert expected[api].items() <= model.requests[0].body.items()


def test_a_cut_stream_and_an_error_in_a_stream_are_tried_again(world, model, api):
    model.on("go", in_turn(unfinished("false start"), unfinished("another", BY_API[api].error("Overloaded")), "whole"))
    result, notices = watch(world, "go")
    assert result["text"] == "whole" and "ended before the reply" in notices[0] and "Overloaded" in notices[1]


def test_a_silent_stream_fails_with_what_had_come(world, model, api):
    set_up(world, "p/m", {"p": entry(model, api)}, limits={"stream_idle_seconds": 1})
    model.on("go", in_turn(Refusal(500, "", AT_ONCE), Refusal(500, "", AT_ONCE), unfinished("partial", HANG)))
    result = world.run("go")
    assert (result["status"], result["text"]) == ("failed", "partial")


def test_a_reply_that_is_cut_off_says_so(world, model, api):
    model.on("some", Reply("half an", end="length"))
    model.on("none", Reply(end="length"))
    assert (world.run("some")["status"], world.run("none")["status"]) == ("limit_reached", "failed")
    assert len(model.to("none")) == 3


def test_a_filtered_reply_runs_no_call(world, model, api):
    if api == "ollama":
        pytest.skip("Ollama has no filter")
    model.on("go", Reply("No", [call("list")], end="filtered"))
    assert (world.run("go")["error"]["code"], len(model.requests)) == (1105, 1)


def test_a_malformed_call_leaves_a_history_that_is_accepted(world, model, api):
    model.on("go", call("no such/tool", path="a"), "ok")
    assert world.run("go")["text"] == "ok"


@pytest.mark.parametrize(("first", "second"), permutations(BY_API, 2))
def test_a_run_moves_to_another_dialect_when_its_provider_runs_out(world, model, first, second):
    set_up(world, ["one/m", "two/n"], {"one": entry(model, first), "two": entry(model, second)})
    world.write("a", "A")
    no_quota = Refusal(429, '{"error": {"code": "insufficient_quota", "message": "Pay up"}}')
    later = Reply(calls=[call("list", path="./")], reasoning="Mine.")
    model.on("go", THINK_AND_READ, call("list", path="."), in_turn(no_quota, later), "done")

    result, notices = watch(world, "go")

    assert result["text"] == "done"
    assert [request.dialect for request in model.requests] == [BY_API[first]] * 3 + [BY_API[second]] * 2
    assert len(model.requests[-1].results) == 4 and model.requests[-1].reasoning == ["Mine."]
    [notice] = notices
    assert notice.startswith("Using two/n in place of one/m.") and "Pay up" in notice
