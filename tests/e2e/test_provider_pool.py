"""Many requests and one provider: the limiter, its fairness, and the limit on open files."""

import json
import resource
import threading
import time

import pytest
from support.model import PATIENCE, Refusal, call, task
from support.providers import AT_ONCE, add_agent, entry, set_up


class Capacity:
    """Serves so many requests at a time, each for so long, and answers 429 to the rest."""

    def __init__(self, width, seconds, headers=None):
        self.width, self.seconds, self.headers = width, seconds, headers or {}
        self.lock = threading.Lock()
        self.inside = self.most_inside = self.refused = 0

    def serving(self, reply):
        def answer(_):
            with self.lock:
                if self.inside >= self.width:
                    self.refused += 1
                    return Refusal(429, '{"error": {"message": "Too many at once"}}', self.headers)
                self.inside += 1
                self.most_inside = max(self.most_inside, self.inside)
            time.sleep(self.seconds)
            with self.lock:
                self.inside -= 1
            return reply

        return answer


def provider(world, **fields):
    set_up(world, "p/m", {"p": entry(world.model, **fields)})


def fan_out(model, count, prompt="fan out", child="child"):
    model.on(prompt, [task(f"{child} {index}", "explore") for index in range(count)], "all done")


def statuses(result):
    return [result["status"], *{child["status"] for child in result["children"]}]


@pytest.mark.parametrize("headers", [{}, {"Retry-After": 1}], ids=["silent", "retry-after"])
def test_64_children_finish_with_few_refusals_on_a_server_that_takes_3(world, model, headers):
    server = Capacity(3, 0.02, headers)
    fan_out(model, 64)
    model.on("child", *map(server.serving, [call("list", path=path) for path in (".", "./", "./.")] + ["done"]))

    result = world.run("fan out")

    assert statuses(result) == ["completed", "completed"] and len(result["children"]) == 64
    assert len(model.to("child")) <= 1.35 * 256


def test_a_refusal_pauses_everyone_and_shows_as_throttled(world, model):
    provider(world, max_concurrent=1)
    fan_out(model, 3)
    replies = [Refusal(429, "", {"retry-after-ms": 300})]
    model.on("child", lambda _: replies.pop() if replies else "done")

    client, session = world.start("fan out")

    assert statuses(client.call("session/wait", sessionId=session)) == ["completed", "completed"]
    refused, following, *_ = model.to("child")
    assert following.arrived - refused.arrived >= 0.3
    states = {}
    for event in client.seen("request.waiting"):
        states.setdefault(event["sessionId"], []).append(event["state"])
    assert len(states) == 3 and all(seen[-2:] == ["throttled", "sending"] for seen in states.values())
    assert any(seen[0] == "queued" for seen in states.values())


def test_successes_widen_it_again(world, model):
    server = Capacity(2, 0.05, AT_ONCE)

    def lift_the_limit(request):
        if server.refused >= 10:
            server.width, server.seconds = 100, 0.2
        return server.serving("done")(request)

    fan_out(model, 80)
    model.on("child", lift_the_limit)
    provider(world, max_concurrent=12)
    assert statuses(world.run("fan out")) == ["completed", "completed"]
    assert 6 <= server.most_inside <= 12


def test_waiting_for_a_rate_limit_uses_up_no_retries(world, model):
    replies = [Refusal(status, "", AT_ONCE) for status in (429, 500, 429, 429, 500, 429, 429)]
    model.on("go", lambda _: replies.pop() if replies else "done")
    assert world.run("go")["text"] == "done"


@pytest.mark.parametrize("headers", [AT_ONCE, {"Retry-After": 3600}], ids=["short", "long"])
def test_a_rate_limit_that_never_lifts_fails_all_who_wait(world, model, headers):
    fan_out(model, 40)
    model.on("child", Refusal(429, "slow down", headers))
    children = world.run("fan out")["children"]
    assert all(child["status"] == "failed" and "slow down" in child["error"]["message"] for child in children)
    assert len(model.to("child")) < 100


def test_a_root_goes_first_and_trees_take_turns(world, model):
    provider(world, max_concurrent=1)
    release = threading.Event()
    fan_out(model, 12, "large", "a")
    fan_out(model, 3, "small", "b")
    model.on("a", lambda _: release.wait(PATIENCE) and Capacity(1, 0.05).serving("done")(_))
    model.on("b", "done")
    first, large = world.start("large")
    model.wait_for("a")
    second, small = world.start("small")
    second.wait_for("request.waiting", state="queued")
    release.set()

    second.call("session/wait", sessionId=small)
    first.call("session/wait", sessionId=large)

    order = "".join(request.prompt[0] for request in model.requests)
    assert order.startswith("las") and "bb" not in order and order.endswith("aal"), order


def test_1000_children_on_five_accounts_fit_in_1024_open_files(world, model):
    keys = {f"KEY{index}": f"key-{index}" for index in range(5)}
    set_up(world, "KEY0/m", {key: entry(model, api_key_env=key) for key in keys}, limits={"max_sessions": 1001})
    for key in keys:
        add_agent(world, key, model=f"{key}/m", tools=["read"])
    model.on("fan out", [task(f"child {index}", f"KEY{index % 5}") for index in range(1000)], "all done")
    model.on("child", lambda request: time.sleep(1) or request.prompt.upper())

    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))

    ran = world.cli("run", "--standalone", "--json", "fan out", env=keys, preexec_fn=limit_files)

    assert [child["text"] for child in json.loads(ran.stdout)["children"]] == [f"CHILD {n}" for n in range(1000)]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"type": "error", "error": {"message": "prompt is too long: 210000 tokens > 200000 maximum"}}),
        (413, {"type": "error", "error": {"type": "request_too_large", "message": "Too large"}}),
        (400, {"error": {"code": "context_length_exceeded", "message": "Too much"}}),
        (400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."}),
        (400, [{"error": {"message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]),
        (429, {"error": {"message": "Request too large for m on tokens per min (TPM): Limit 9, Requested 10."}}),
        (500, {"error": {"type": "exceed_context_size_error", "message": "Too much", "n_ctx": 4096}}),
        (400, {"error_code": "ModelArts.81001", "error_msg": "prompt length must less than the maximum input length"}),
    ],
)
def test_overflow_is_known_in_any_providers_words(world, model, status, body):
    model.on("", Refusal(status, json.dumps(body)))
    assert world.run("go")["error"]["code"] == 1106


def test_a_cost_comes_from_the_settings_or_the_table_and_is_otherwise_absent(world, model):
    model.on("go", "ok")  # 100 tokens in, of which 40 cached, and 10 out.
    provider(world, models={"m": {"price": {"input": 10, "output": 100, "cached": "$1"}, "context_window": 9000}})
    client, session = world.start("go")
    assert client.call("session/wait", sessionId=session)["usage"]["costUsd"] == pytest.approx(1640e-6)
    assert client.wait_for("usage")["contextWindow"] == 9000
    assert world.run("go", model="p/claude-haiku-4-5-20251001")["usage"]["costUsd"] == pytest.approx(114e-6)
    assert "costUsd" not in world.run("go", model="p/claude-haiku-4-5-next")["usage"]
