import json
import re
import threading

from support.model import HANG, Refusal, Stream, call, chunk, task
from support.schema import CHECKOUT


def without_id(report):
    return re.sub(r" ses_\w+", "", report, count=1)


def test_three_children_run_at_once_and_share_nothing(world, model):
    files = {"one": "CMakeLists.txt", "two": "agents/explore.md", "three": "daemon/main.cpp"}
    all_asking = threading.Barrier(3, timeout=30)

    def once_all_are_asking(path):
        return lambda _: (all_asking.wait(), call("read", path=path))[1]

    model.on("EARLIER", "EARLIER-ANSWER")
    model.on("PARENT-PROMPT", [task(f"child {name}", "explore") for name in files], "All three are in.")
    for name, path in files.items():
        model.on(f"child {name}", once_all_are_asking(path), f"ANSWER-{name}")

    earlier = json.loads(world.cli("run", "--json", "EARLIER", cwd=CHECKOUT).stdout)
    ran = world.cli("run", "--session", earlier["sessionId"], "PARENT-PROMPT", cwd=CHECKOUT)

    assert (ran.returncode, ran.stdout) == (0, "All three are in.\n"), ran.stderr
    parent = model.to("PARENT-PROMPT")[-1]
    assert "EARLIER-ANSWER" in parent.raw
    for (name, path), report in zip(files.items(), parent.results, strict=True):
        first, last = model.to(f"child {name}")
        assert [message["role"] for message in first.messages] == ["system", "user"]
        assert first.tools == ["read", "glob", "grep", "list"]
        assert (CHECKOUT / path).read_text().splitlines()[1] in last.results[0]
        for text in ("PARENT-PROMPT", "EARLIER", parent.system.splitlines()[0]):
            assert text not in last.raw
        assert without_id(report) == f"[explore: completed.]\nANSWER-{name}"
        assert path not in parent.raw


def test_the_result_adds_up_a_nested_tree(world, model):
    model.on("root", [task("middle", "general"), task("sibling", "EXPLORE")], "root done")
    model.on("middle", task("leaf"), "middle done")
    model.on("leaf", [call("write", path="new/a.txt", content="a\n"), call("bash", command="make")], "leaf done")
    model.on("sibling", "sibling done")

    result = world.run("root", mode="edit")

    assert (result["agent"], result["status"], result["text"]) == ("main", "completed", "root done")
    assert result["usage"] == {"inputTokens": 200, "outputTokens": 20, "cachedTokens": 80}
    assert result["totalUsage"] == {"inputTokens": 700, "outputTokens": 70, "cachedTokens": 280}
    assert (result["changedFiles"], result["denied"]) == (["new/a.txt"], ["Run make"])
    middle, sibling = result["children"]
    assert (sibling["agent"], sibling["text"], sibling["changedFiles"]) == ("explore", "sibling done", [])
    assert [(leaf["agent"], leaf["text"]) for leaf in middle["children"]] == [("general", "leaf done")]
    report = without_id(model.to("root")[-1].results[0])
    assert report == "[general: completed. Changed: new/a.txt. Denied: Run make.]\nmiddle done"


def test_nesting_stops_at_the_limit(world, model):
    model.on("deeper", task("deeper"), "back")
    result = world.run("deeper")
    for _ in range(3):
        (result,) = result["children"]
    assert result["children"] == []
    deepest = next(request for request in model.requests if request.results)
    assert "task" not in deepest.tools
    assert "at most 3 deep" in deepest.results[0]


def test_a_turn_starts_no_more_subagents_than_its_limit(world, model):
    world.settings("limits: {max_sessions: 2}")
    model.on("job", "ok")
    results = world.use(task("job"), task("job"), task("job"))
    assert ["max_sessions" in result for result in results] == [False, False, True]


def test_children_queue_for_a_narrow_provider_without_deadlock(world, model):
    world.settings(f"model: narrow/m\nproviders:\n  narrow: {{base_url: '{model.url}', max_concurrent: 2}}")
    model.on("parent", task("leaf"), "ok")
    model.on("leaf", "ok")
    world.use(*[task("parent")] * 10)
    assert [child["children"][0]["status"] for child in world.result["children"]] == ["completed"] * 10
    assert len({request.client_port for request in model.requests}) <= 2


def test_a_parent_is_told_of_a_child_that_did_not_finish(world, model):
    world.settings("limits: {max_steps: 2}")
    model.on("endless", call("list"))
    model.on("refused", Refusal(400, '{"error": {"message": "no such luck"}}'))
    model.on("cut", Stream([chunk(content="All done and"), chunk("length")]))

    endless, refused, cut = map(without_id, world.use(task("endless"), task("refused"), task("cut")))

    assert endless.startswith("[general: limit_reached. It was stopped after 2 steps")
    assert len(model.to("endless")) == 2
    assert refused.startswith("[general: failed.") and "no such luck" in refused
    assert cut.startswith("[general: limit_reached.") and cut.endswith("\nAll done and")


def test_the_token_limit_covers_the_whole_tree(world, model):
    world.settings("limits: {max_tokens: 300}")
    model.on("root", task("child"))
    model.on("child", call("list"))
    result = world.run("root")
    assert (result["status"], result["children"][0]["status"]) == ("limit_reached", "limit_reached")
    assert len(model.requests) == 3


def test_a_bad_choice_of_agent_goes_back_to_the_model(world):
    misspelt, primary = world.use(task("x", "explor"), task("x", "main"))
    assert 'Did you mean "explore"?' in misspelt
    assert "primary" in primary
    assert world.result["children"] == []


def test_a_long_answer_is_cut_and_can_be_read_whole(world, model):
    answer = "".join(f"line {number}\n" for number in range(20_000))
    model.on("talk", answer)
    (report,) = world.use(task("talk"))
    assert len(report) < 34_000 and "bytes are cut here" in report
    assert world.result["children"][0]["text"] == answer


def test_a_finished_child_can_be_prompted_like_any_session(world, model):
    model.on("first job", "first answer")
    model.on("follow up", "second answer")
    world.use(task("first job", "explore"))
    child = world.result["children"][0]["sessionId"]

    ran = world.cli("run", "--session", child, "follow up")

    assert ran.stdout == "second answer\n"
    assert [message["content"] for message in model.to("follow up")[0].messages[1:]] == [
        "first job",
        "first answer",
        "follow up",
    ]


def test_cancelling_one_child_leaves_its_siblings_and_parent(world, model):
    model.on("root", [task("slow"), task("quick")], "done")
    model.on("slow", Stream([chunk(content="So far"), HANG]))
    model.on("quick", "ok")
    client, session = world.start("root")
    slow = client.wait_for("message.delta", text="So far")["sessionId"]

    client.call("session/cancel", sessionId=slow)

    result = client.call("session/wait", sessionId=session)
    assert result["status"] == "completed"
    assert [(child["status"], child["text"]) for child in result["children"]] == [
        ("cancelled", "So far"),
        ("completed", "ok"),
    ]
    assert without_id(model.to("root")[-1].results[0]) == "[general: cancelled.]\nSo far"


def test_cancelling_the_root_ends_every_request_below_it(world, model):
    model.on("root", [task("middle"), task("slow")])
    model.on("middle", [task("slow")] * 3)
    model.on("slow", Stream([HANG]))
    client, session = world.start("root")
    streams = model.wait_for("slow", 4)

    client.call("session/cancel", sessionId=session)

    assert [event["result"]["status"] for event in client.seen("turn.finished")] == ["cancelled"] * 6
    assert all(stream.closed.wait(30) for stream in streams)
    assert len(model.requests) == 6
