import json
import re
import resource
import threading

import pytest
from support.client import RpcError
from support.model import HANG, OVERFLOW, USAGE, Refusal, Stream, call, chunk, task
from support.world import Lifeline

SCHEMA = {
    "type": "object",
    "properties": {"files": {"type": "array", "items": {"$ref": "#/$defs/file"}, "minItems": 1}},
    "required": ["files"],
    "additionalProperties": False,
    "$defs": {"file": {"type": "string", "pattern": r"\.py$"}},
}


def provider(world, model, **fields):
    world.settings(json.dumps({"model": "p/m", "providers": {"p": {"base_url": model.url, **fields}}}))


def test_a_thousand_children_finish_with_1024_open_files(world, model):
    world.settings("limits: {max_sessions: 1000}")
    resource.prlimit(world.connect().call("daemon/status")["pid"], resource.RLIMIT_NOFILE, (1024, 1024))
    world.write("a", "text")
    model.on("job", call("read", path="a"), lambda request: f"{request.prompt} {request.results[0]}")
    model.on("root", [task(f"job {number}", "explore") for number in range(1000)], "done")
    result = json.loads(world.cli("run", "--json", "root").stdout)
    assert [child["text"] for child in result["children"]] == [f"job {number} 1\ttext\n" for number in range(1000)]


@pytest.mark.parametrize(("budget", "requests"), [({"steps": 3}, 3), ({"tokens": 250}, 3)])
def test_a_budget_ends_the_turn_with_its_partial_work(world, model, budget, requests):
    opening = {"index": 0, "id": "a", "function": {"name": "write", "arguments": '{"path": "a", "content": "x"}'}}
    model.on("go", Stream([chunk("stop", content="Working.", tool_calls=[opening]), {"usage": USAGE}]))
    result = world.run("go", budget=budget, mode="edit")
    assert (result["status"], result["text"], result["changedFiles"]) == ("limit_reached", "Working.", ["a"])
    assert len(model.requests) == requests


def test_a_budget_on_a_task_or_an_agent_covers_that_subtree_alone(world, model):
    world.write(".claude/agents/brief.md", "---\nname: brief\ndescription: d\nmaxTurns: 2\n---\nHi")
    model.on("middle", task("endless below"))
    model.on("endless", call("list"))
    by_task, by_file = world.use(task("middle", budget={"steps": 4}), task("endless alone", "brief"))
    assert "limit_reached. It was stopped after 4 steps" in by_task and "after 2 steps" in by_file
    assert [len(model.to(prompt)) for prompt in ("middle", "endless below", "endless alone")] == [1, 3, 2]


def test_queued_requests_are_not_sent_once_the_budget_is_spent(world, model):
    provider(world, model, max_concurrent=2)
    model.on("root", [task("job")] * 20)
    model.on("job", "ok")
    result = world.run("root", budget={"tokens": 330})
    assert result["status"] == "limit_reached" and 3 <= len(model.requests) <= 4
    assert result["totalUsage"]["inputTokens"] == 100 * len(model.requests)


def test_a_time_budget_stops_the_whole_subtree(world, model):
    model.on("root", task("slow"))
    model.on("slow", Stream([chunk(content="So far"), HANG]))
    result = world.run("root", budget={"seconds": 1})
    (child,) = result["children"]
    assert (result["status"], child["status"], child["text"]) == ("limit_reached", "limit_reached", "So far")


def test_a_money_budget_needs_a_price(world, model):
    result = world.run("go", budget={"usd": 1})
    assert result["status"] == "failed" and "price" in result["error"]["message"] and not model.requests
    with pytest.raises(RpcError, match="above 0"):
        world.run("go", budget={"steps": 0})


def test_a_session_that_repeats_a_failing_call_is_stopped(world, model):
    model.on("stuck", call("read", path="missing"))
    model.on("varied", *[call("read", path=f"missing{number}") for number in range(8)], "gave up")
    assert "same failing call 5 times" in world.run("stuck")["error"]["message"]
    assert world.run("varied")["status"] == "completed"


def test_a_background_child_returns_at_once_and_its_result_wakes_the_parent(world, model):
    finish = threading.Event()
    model.on("root", task("slow", background=True), "Waiting.")
    model.on("slow", Stream([finish, chunk("stop", content="SLOW-ANSWER")]))
    model.on("[general", "Got it.")
    client, session = world.start("root")
    client.wait_for("message.completed", text="Waiting.")
    assert client.call("session/get", sessionId=session)["status"] == "running"
    assert "has started" in model.to("root")[-1].results[0]

    finish.set()

    result = client.call("session/wait", sessionId=session)
    assert (result["text"], result["children"][0]["text"]) == ("Got it.", "SLOW-ANSWER")
    assert len(model.requests) == 4 and model.requests[-1].prompt.endswith("completed.]\nSLOW-ANSWER")


def test_a_background_grandchilds_approval_reaches_the_roots_client(world, model):
    model.on("root", task("middle"), "done")
    model.on("middle", task("leaf", background=True), "waiting")
    model.on("leaf", call("write", path="a", content="x"), "ok")
    model.on("[general", "ok")
    client, session = world.start("root")
    approval = client.wait_for("approval.requested", agentPath=["main", "general", "general"])
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    assert client.call("session/wait", sessionId=session)["changedFiles"] == ["a"]


def test_background_children_end_with_a_parent_that_fails(world, model):
    model.on("root", task("slow", background=True), lambda _: (model.wait_for("slow"), Refusal(400, "no"))[1])
    model.on("slow", Stream([HANG]))
    result = world.run("root")
    assert (result["status"], result["children"][0]["status"]) == ("failed", "cancelled")


def test_a_parent_can_go_on_with_a_finished_child(world, model):
    def go_on(request):
        return task("second job", session_id=re.search(r"ses_\w+", request.results[0])[0])

    model.on("root", task("first job", "explore"), go_on, task("x", session_id="ses_other"), "done")
    model.on("first job", "FIRST-ANSWER")
    model.on("second job", "SECOND-ANSWER")
    first, second = world.run("root")["children"]
    assert first["sessionId"] == second["sessionId"] and second["text"] == "SECOND-ANSWER"
    assert "FIRST-ANSWER" in model.to("second job")[0].raw
    assert "not the id of a subagent of yours" in model.requests[-1].results[2]


def test_a_user_can_steer_a_running_child(world, model):
    steered = threading.Event()
    model.on("root", task("job"), "done")
    model.on("job", Stream([chunk(content="Begun."), steered, chunk("stop")]))
    model.on("also this", "Did both.")
    client, session = world.start("root")
    child = client.wait_for("message.delta", text="Begun.")["sessionId"]
    client.call("session/prompt", sessionId=child, prompt="also this")
    steered.set()
    assert client.call("session/wait", sessionId=session)["children"][0]["text"] == "Did both."


def test_an_answer_is_checked_against_its_schema_and_repaired(world, model):
    model.on("list them", '{"files": ["a.txt"]}')
    model.on("The answer does not fit", 'Here:\n```json\n{"files": ["a.py"]}\n```')
    result = world.run("list them", outputSchema=SCHEMA)
    assert (result["status"], result["output"]) == ("completed", {"files": ["a.py"]})
    assert "$.files[0] must match" in model.requests[1].prompt and '"minItems":1' in model.requests[0].prompt

    (report,) = world.use(task("list them", output_schema=SCHEMA))
    assert report.endswith('completed.]\n{"files":["a.py"]}')


def test_repair_is_bounded(world, model):
    model.on("", "I would rather not.")
    result = world.run("go", outputSchema=SCHEMA)
    assert (result["status"], result["error"]["code"], len(model.requests)) == ("failed", 1015, 3)
    assert "output" not in result


def test_a_schema_that_cannot_be_checked_is_refused_and_none_hangs_the_daemon(world, model):
    for schema in ({"if": {}}, {"$ref": "http://127.0.0.1:9/s"}, {"type": "text"}, {"pattern": "("}, [1]):
        with pytest.raises(RpcError, match="schema"):
            world.run("go", outputSchema=schema)
    model.on("", json.dumps("a" * 200_000 + "!"))
    for schema in ({"$ref": "#"}, {"anyOf": [{"$ref": "#"}] * 2}, {"pattern": "^(a+)+$"}):
        assert world.run("go", outputSchema=schema)["status"] == "failed"


def test_compaction_comes_before_the_window_fills_and_keeps_the_roster_and_the_plan(world, model):
    provider(world, model, context_window=20_000)
    world.write("big", "OLD-DETAIL\n" * 1500)
    nearly_full = {"usage": {"prompt_tokens": 17_000, "completion_tokens": 10}}
    last_call = {"index": 0, "id": "a", "function": {"name": "list", "arguments": "{}"}}
    model.on(
        "THE-TASK",
        [task("job", "explore"), call("todo", items=[{"text": "PLAN-ITEM", "status": "pending"}])],
        call("read", path="big"),
        Stream([chunk("stop", tool_calls=[last_call]), nearly_full]),
    )
    model.on("job", "CHILD-ANSWER")
    model.on("[user] THE-TASK", "THE-SUMMARY")
    model.on("[A summary", "done")
    model.on("later", "ok")

    result = world.run("THE-TASK")

    summarising, after = model.requests[-2:]
    assert summarising.tools == [] and "CHILD-ANSWER" in summarising.prompt
    child = result["children"][0]["sessionId"]
    for text in ("THE-SUMMARY", "THE-TASK", "pending: PLAN-ITEM", f"explore {child} (completed)"):
        assert text in after.prompt
    assert after.results == ["big\n"] and "OLD-DETAIL" not in after.raw
    assert result["totalUsage"]["inputTokens"] == 17_000 + 100 * (len(model.requests) - 1)

    world.cli("stop")
    world.cli("run", "--session", result["sessionId"], "later")
    assert model.requests[-1].messages[:-2] == after.messages


def test_an_overflow_is_followed_by_compaction_even_if_the_summary_overflows_too(world, model):
    world.write("big", "detail\n" * 3000)
    model.on("go", call("read", path="big"), call("list"), OVERFLOW)
    model.on("[user] go", lambda request: OVERFLOW if len(request.prompt) > 5000 else "THE-SUMMARY")
    model.on("[A summary", "done")
    assert world.run("go")["text"] == "done"


def test_a_prompt_that_can_never_fit_fails_with_the_providers_words(world, model):
    model.on("go", OVERFLOW)
    assert (world.run("go")["error"]["code"], len(model.requests)) == (1106, 1)


@pytest.mark.parametrize("children_seen", [1, 2, 3, 4])
def test_cancelling_a_child_while_it_starts_more_leaves_no_later_request_or_ask(world, model, children_seen):
    model.on("root", task("middle"), "done")
    model.on("middle", [task("leaf")] * 3)
    model.on("leaf", call("write", path="a", content="x"))
    client, session = world.start("root")
    middle = client.wait_for_all("session.started", 1 + children_seen)[1]["sessionId"]

    client.call("session/cancel", sessionId=middle)

    after = len(client.events)
    (child,) = client.call("session/wait", sessionId=session)["children"]
    assert {each["status"] for each in [child, *child["children"]]} == {"cancelled"}
    assert {event["sessionId"] for event in client.events[after:]} <= {session}
    assert client.call("approval/list")["approvals"] == [] and all(each.step == 0 for each in model.to("leaf"))


def test_of_100000_events_only_a_bounded_backlog_is_held_for_a_subscriber_that_never_reads(world, model):
    burst = f"data: {json.dumps(chunk(content='x'))}\n\n".encode() * 1000
    model.on("flood", Stream([*[burst] * 100, chunk("stop")]))
    asleep = world.connect()
    session = asleep.call("session/create", workspace=str(world.workspace))["sessionId"]
    asleep.call("session/subscribe", sessionId=session)

    assert world.cli("run", "--session", session, "flood").stdout == "x" * 100_000 + "\n"

    held = 0
    while b"session/lagged" not in (line := asleep.input.readline()):
        held += len(line)
    assert held < 5 << 20


def test_a_long_roster_does_not_keep_compaction_from_fitting(world, model):
    def unless_too_long(reply):
        return lambda request: OVERFLOW if len(request.raw) > 20_000 else reply

    model.on("root", [call("task", description="d" * 100, prompt="job")] * 150, unless_too_long("never"))
    model.on("job", "ok")
    model.on("[user]", unless_too_long("summary"))
    model.on("[A summary", unless_too_long("done"))
    assert world.run("root")["text"] == "done" and re.search(r"- and \d+ more", model.requests[-1].prompt)


def test_a_parent_waits_out_a_turn_that_the_user_began_on_its_child(world, model):
    users_begun, parent_calls = threading.Event(), threading.Event()

    def go_on(request):
        users_begun.wait(60)
        return task("parent's", session_id=re.search(r"ses_\w+", request.results[0])[0])

    world.settings("permission: {task: {'*': deny, explore: allow}}")
    model.on("root", task("job", "explore"), go_on, "done")
    model.on("job", "ok")
    model.on("user's", Stream([users_begun.set, parent_calls, chunk("stop", content="for the user")]))
    model.on("parent's", "for the parent")
    client, session = world.start("root")
    client.call("session/prompt", sessionId=client.wait_for("turn.finished")["sessionId"], prompt="user's")
    client.wait_for_all("tool.started", 2, sessionId=session)
    parent_calls.set()
    assert client.call("session/wait", sessionId=session)["children"][1]["text"] == "for the parent"


def test_words_before_a_call_do_not_pass_for_an_answer(world, model):
    opening = {"index": 0, "id": "a", "function": {"name": "list", "arguments": "{}"}}
    model.on("job", Stream([chunk("stop", content="Let me look.", tool_calls=[opening])]), Stream([chunk("stop")]))
    assert world.use(task("job"))[0].endswith("completed.]\n(It said nothing.)")


def test_cancelling_a_child_stops_its_background_commands(world, model):
    world.settings("permission: {'*': allow}")
    lifeline = Lifeline(world)
    model.on("job", call("bash", command=Lifeline.HOLD + "sleep 97", background=True), "ok")
    world.use(task("job"))
    lifeline.wait_until_held()
    world.cli("cancel", world.result["children"][0]["sessionId"])
    assert lifeline.is_dropped()


def test_a_prompt_to_a_busy_session_has_its_files_too(world, model):
    steered = threading.Event()
    world.write("notes", "NOTES-TEXT")
    model.on("begin", Stream([steered, chunk("stop", content="ok")]))
    model.on("see", "ok")
    client, session = world.start("begin")
    client.call("session/prompt", sessionId=session, prompt="see #notes")
    steered.set()
    client.call("session/wait", sessionId=session)
    assert "NOTES-TEXT" in model.requests[-1].prompt
