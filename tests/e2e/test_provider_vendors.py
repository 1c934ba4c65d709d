"""The habits of particular servers, and their caches."""

import json
import time
from email.utils import formatdate

import pytest
from support.dialects.anthropic import PromptCache
from support.model import USAGE, Refusal, Reply, Stream, call, chunk, in_turn, task
from support.providers import AT_ONCE, add_agent, entry, go_on, refusal, set_up, watch

LIST = {"id": "a", "function": {"name": "list", "arguments": ""}}


def assistants(request):
    return [message for message in request.body["messages"] if message["role"] == "assistant"]


def test_deepseek_gets_reasoning_back_even_where_there_was_none(world, model):
    set_up(world, "deepseek/m", {"deepseek": entry(model)})
    model.on("go", Reply(calls=[call("list")], reasoning="Hm."), call("list", path="."), "ok")
    world.run("go")
    assert [message["reasoning_content"] for message in assistants(model.requests[-1])] == ["Hm.", ""]


def test_vllm_gets_reasoning_back_under_its_own_name(world, model):
    model.on("go", Stream([chunk(reasoning="Hm."), chunk("tool_calls", tool_calls=[LIST])]), "ok")
    world.run("go")
    assert assistants(model.requests[-1])[0]["reasoning"] == "Hm."


def test_gemini_gets_its_signatures_back_and_a_stand_in_for_another_models_call(world, model):
    set_up(world, "other/m", {"other": entry(model), "gemini": entry(model)})
    signature = {"google": {"thought_signature": "c2ln"}}
    usage = {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150}}
    signed = [chunk(tool_calls=[LIST]), chunk(tool_calls=[{"extra_content": signature}]), chunk("stop") | usage]
    model.on("go", call("list"), "ok")
    model.on("more", Stream(signed), "ok")

    result = go_on(world, world.run("go")["sessionId"], "more", model="gemini/m")

    foreign, _, own = assistants(model.requests[-1])
    assert (
        foreign["tool_calls"][0]["extra_content"]["google"]["thought_signature"] == "skip_thought_signature_validator"
    )
    assert own["tool_calls"][0]["extra_content"] == signature
    assert result["usage"]["outputTokens"] == 50 + 10


def test_openrouter_gets_whole_details_and_cache_marks_and_says_the_cost(world, model):
    set_up(world, "openrouter/anthropic/claude-x", {"openrouter": entry(model)})
    text = {"type": "reasoning.text", "index": 0, "format": "f"}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "xyz"}
    pieces = [text | {"text": "H", "signature": None}, text | {"text": "m."}, text | {"signature": "s"}, sealed]
    thinking = [chunk(reasoning=piece.get("text"), reasoning_details=[piece]) for piece in pieces]
    paid = {"usage": USAGE | {"cost": 0.25}}
    first = Stream([b": OPENROUTER PROCESSING\n\n", *thinking, chunk("tool_calls", tool_calls=[LIST]), paid])
    model.on("go", first, Stream([chunk("stop", content="ok"), paid]))

    assert world.run("go")["usage"]["costUsd"] == 0.5

    assert assistants(model.requests[1])[0]["reasoning_details"] == [text | {"text": "Hm.", "signature": "s"}, sealed]
    system, *_, last = model.requests[1].body["messages"]
    assert "cache_control" in system["content"][0] and "cache_control" in last["content"][0]


@pytest.mark.parametrize(
    "event",
    [
        {"error_code": "ModelArts.81101", "error_msg": "Too fast"},
        {"error": {"code": 429, "message": "Too fast"}, "choices": [{"finish_reason": "error"}]},
    ],
    ids=["huawei", "openrouter"],
)
def test_a_rate_limit_in_a_stream_is_waited_out(world, model, event):
    model.on(
        "go", in_turn(Refusal(500, "", AT_ONCE), Refusal(500, "", AT_ONCE), Stream([chunk(content="x"), event]), "ok")
    )
    assert world.run("go")["text"] == "ok"


@pytest.mark.parametrize(
    ("api", "id", "refused", "words"),
    [
        ("openai-chat", "m", '"stream_options"', "Extra inputs are not permitted: stream_options"),
        ("openai-chat", "m", '"reasoning_effort"', "Unrecognized request argument: reasoning_effort"),
        ("openai-chat", "m", '"reasoning_effort":"high"', "Function tools with reasoning_effort are not supported"),
        ("openai-chat", "m", '"reasoning_content"', "property 'reasoning_content' is unsupported"),
        ("openai-chat", "m", '"max_tokens"', "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        ("openai-responses", "m", '"summary":"auto"', "Your organization must be verified for reasoning summaries"),
        ("openai-responses", "m", '"include"', "Encrypted content is not supported with this model."),
        ("openai-responses", "gpt-6-x", '"prompt_cache_breakpoint"', "Unknown parameter: prompt_cache_breakpoint"),
        ("anthropic", "claude-x", '"adaptive"', "adaptive thinking is not supported on this model"),
        ("anthropic", "m", '"cache_control"', "cache_control: Extra inputs are not permitted"),
        ("ollama", "m", '"think"', '"m" does not support thinking'),
    ],
)
def test_what_a_server_refuses_is_left_out_and_not_sent_again(world, model, api, id, refused, words):
    set_up(world, f"p/{id}", {"p": entry(model, api, max_output=8000)})
    add_agent(world, "deep", effort="high")
    steps = [Reply(calls=[call("list", path=path)], reasoning="Hm.") for path in (".", "./")] + ["ok"]
    model.on("go", lambda request: refusal(words) if refused in request.raw else steps[request.step])
    assert world.run("go", agent="deep")["text"] == "ok"
    assert len(model.requests) == 4


def test_a_refusal_that_no_change_would_mend_is_not_sent_again(world, model):
    model.on("go", refusal("Your image of our effort is wrong"))
    assert (world.run("go")["error"]["code"], len(model.requests)) == (1103, 1)


@pytest.mark.parametrize(
    ("status", "advice", "requests"), [(400, "true", 3), (500, "false", 1), (408, "", 3), (529, "", 3)]
)
def test_retries_follow_the_status_and_the_servers_advice(world, model, status, advice, requests):
    model.on("go", Refusal(status, "", AT_ONCE | {"x-should-retry": advice}))
    assert (world.run("go")["status"], len(model.requests)) == ("failed", requests)


def test_retry_after_may_be_a_date(world, model):
    model.on("go", in_turn(lambda _: Refusal(503, "", {"Retry-After": formatdate(time.time() + 2, usegmt=True)}), "ok"))
    assert world.run("go")["text"] == "ok"
    assert model.requests[1].arrived - model.requests[0].arrived >= 0.9


def test_16_siblings_write_their_shared_prefix_once(world, model):
    price = {"input": 1, "output": 5, "cached": 0.1, "cache_write": 1.25}
    set_up(world, "p/m", {"p": entry(model, "anthropic", price=price)})
    add_agent(world, "worker", "Mind the rules. " * 1000, tools=["list"])
    model.cache = PromptCache()
    model.on("go", [task(f"part {index}", "worker") for index in range(16)], "done")
    model.on("part", call("list"), "ok")

    result = world.run("go")

    ledger = model.cache.ledger
    assert sum(usage["cache_creation_input_tokens"] >= 4000 for usage in ledger) == 1
    assert sum(usage["cache_read_input_tokens"] >= 4000 for usage in ledger) == 31
    rates = {"input_tokens": 1, "cache_read_input_tokens": 0.1, "cache_creation_input_tokens": 1.25}
    billed = sum(usage[kind] * rate for usage in ledger for kind, rate in rates.items()) + len(ledger) * 10 * 5
    assert result["totalUsage"]["costUsd"] == pytest.approx(billed / 1e6)
    assert result["totalUsage"]["inputTokens"] == sum(sum(usage.values()) for usage in ledger)


def test_a_step_of_many_calls_still_finds_the_last_requests_cache(world, model):
    set_up(world, "p/m", {"p": entry(model, "anthropic")})
    model.cache = PromptCache(least_tokens=1, seconds_to_begin=0)
    model.on("go", [call("read", path=str(index)) for index in range(30)], "ok")
    world.run("go" + " on" * 500)
    first, second = model.cache.ledger
    assert second["cache_read_input_tokens"] == first["cache_creation_input_tokens"]


def test_siblings_go_on_when_the_one_ahead_fails(world, model):
    set_up(world, "p/m", {"p": entry(model, "anthropic")})
    add_agent(world, "worker", "Mind the rules. " * 1000)
    model.on("go", [task(f"part {index}", "worker") for index in range(3)], "done")
    model.on("part", in_turn(refusal("No"), "ok", "ok"))
    result, _ = watch(world, "go")
    assert sorted(child["status"] for child in result["children"]) == ["completed", "completed", "failed"]
    assert result["durationMs"] < 9000


def test_siblings_share_a_cache_key_and_a_breakpoint_after_their_prompt(world, model):
    set_up(world, "p/gpt-6-sol", {"p": entry(model, "openai-responses")})
    model.on("go", [task(f"part {index}", "explore") for index in range(2)], "done")
    model.on("part", "ok")
    world.run("go")
    one, other = (request.body for request in model.to("part"))
    assert one["prompt_cache_key"] == other["prompt_cache_key"] != model.requests[0].body["prompt_cache_key"]
    assert one["input"][0] == other["input"][0] and "prompt_cache_breakpoint" in json.dumps(one["input"][0])


def test_a_window_is_asked_for_only_once_a_conversation_is_long_enough_to_need_it(world, model):
    model.ids, model.facts = ["scripted", "other"], {"scripted": {"max_model_len": 65536}}
    model.on("short", "ok")
    model.on("long", Reply(calls=[call("list")], input_tokens=3000), Reply("ok", input_tokens=3100))
    world.run("short")
    assert not model.lookups
    client, session = world.start("long")
    assert [usage["contextWindow"] for usage in client.wait_for_all("usage", 2)] == [65536, 65536]
    assert model.lookups == ["/v1/models"]


@pytest.mark.parametrize(
    ("shown", "settings", "window"),
    [
        ({"model_info": {"general.architecture": "q", "q.context_length": 8192}}, {}, 8192),
        ({"model_info": {"general.architecture": "q", "q.context_length": 1 << 20}}, {}, 32768),
        ({"parameters": "stop   x\nnum_ctx   50000"}, {}, 50000),
        ({"parameters": "num_ctx   50000"}, {"context_window": 60000}, 60000),
    ],
)
def test_ollama_is_told_the_window(world, model, shown, settings, window):
    set_up(world, "p/m", {"p": entry(model, "ollama", **settings)})
    model.facts = {"m": shown}
    model.on("go", "ok")
    world.run("go")
    assert model.requests[0].body["options"]["num_ctx"] == window


def test_anthropics_custom_headers_go_only_where_its_key_goes(world, model):
    world.env |= {
        "ANTHROPIC_API_KEY": "key",
        "ANTHROPIC_CUSTOM_HEADERS": "anthropic-workspace-id: w1\r\nnonsense\nb: 2",
    }
    own = entry(model, "anthropic", api_key_env="ANTHROPIC_API_KEY")
    set_up(world, "own/m", {"own": own, "other": entry(model, "anthropic")})
    model.on("go", "ok")
    for name in ("own/m", "other/m"):
        world.run("go", model=name)
    sent = [(request.headers["anthropic-workspace-id"], request.headers["b"]) for request in model.requests]
    assert sent == [("w1", "2"), (None, None)]


SAFETY_STOP = {"error": {"code": "misalignment_policy_violation", "message": "Stopped."}}


@pytest.mark.parametrize("stop", [Refusal(403, json.dumps(SAFETY_STOP)), Stream([SAFETY_STOP])])
def test_a_safety_stop_is_neither_retried_nor_failed_over_from(world, model, stop):
    set_up(world, ["p/first", "p/second"], {"p": entry(model)})
    model.on("go", stop)
    assert world.run("go")["error"]["code"] == 1105 and len(model.requests) == 1


def test_openrouters_credit_in_flight_is_waited_for_and_an_own_key_is_counted(world, model):
    set_up(world, "openrouter/m", {"openrouter": entry(model)})
    usage = USAGE | {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 3.5}}
    answer = Stream([chunk("stop", content="ok") | {"usage": usage}])
    model.on("go", in_turn(refusal("in_flight_budget_exhausted", 402, AT_ONCE), answer))
    assert world.run("go")["usage"]["costUsd"] == 3.75


def test_claude_gets_the_least_effort_if_it_must_think_and_room_for_the_most(world, model):
    set_up(world, "p/claude-opus-5-5", {"p": entry(model, "anthropic")})
    for effort in ("none", "max"):
        add_agent(world, effort, effort=effort)
    must_think = refusal('"thinking.type.disabled" is not supported. Use "thinking.type.adaptive" and an effort.')
    model.on("go", in_turn(must_think, "ok", "ok"))
    for effort in ("none", "max"):
        world.run("go", agent=effort)
    sent = [(request.body["output_config"]["effort"], request.body["max_tokens"]) for request in model.requests[1:]]
    assert sent == [("low", 32_000), ("max", 64_000)]
