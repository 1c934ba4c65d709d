import json

import scenario as script
from support.model import HANG, PATIENCE, Refusal, Stream, call, task
from support.screen import Screen


def overview_where(client, holds):
    while not (client.notifications and holds(overview := client.notifications[-1]["params"])):
        client.receive()
    return overview


def states(overview):
    return [(each["agent"], each["state"]) for tree in overview["trees"] for each in tree["sessions"]]


def test_a_watcher_that_joins_late_sees_what_each_session_waits_for(world, scenario):
    owner, session = world.start(script.REVIEW)
    approval = owner.wait_for("approval.requested")
    watcher = world.connect()
    watcher.call("daemon/watch")

    waiting = [("main", "subagents"), ("coordinator", "subagents"), ("fixer", "user"), ("explore", "model")]
    (tree,) = overview_where(watcher, lambda overview: states(overview) == waiting)["trees"]
    path = ["main", "coordinator", "fixer"]
    assert tree["pending"] == [{"id": approval["approvalId"], "agentPath": path, "title": "Edit parser.py"}]
    assert (tree["workspace"], tree["sessions"][0]["sessionId"]) == (str(world.workspace), session)

    watcher.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
    (tree,) = overview_where(watcher, lambda overview: len(states(overview)) == 2)["trees"]
    owner.call("session/cancel", sessionId=session)
    assert tree["usage"] == owner.call("session/wait", sessionId=session)["totalUsage"]
    assert overview_where(watcher, lambda overview: not overview["trees"])["queues"] == []


def test_queues_and_running_commands_are_seen(world, model):
    providers = {"p": {"base_url": model.url, "max_concurrent": 2}}
    world.settings(json.dumps({"model": "p/m", "providers": providers, "permission": {"bash": "allow"}}))
    model.on("sleep", call("bash", command="sleep 600"))
    model.on("many", [task("hang")] * 5)
    model.on("hang", Stream([HANG]))
    watcher = world.connect()
    watcher.call("daemon/watch")

    world.start("sleep")
    overview = overview_where(watcher, lambda overview: states(overview) == [("main", "tool")])
    assert "sleep 600" in overview["trees"][0]["sessions"][0]["toolTitle"]
    _, session = world.start("many")
    queue = {"provider": "p", "inFlight": 2, "queued": 3, "throttled": 0}
    overview_where(watcher, lambda overview: overview["queues"] == [queue])

    watcher.call("session/cancel", sessionId=session)
    model.on("refused", Refusal(429, headers={"Retry-After": 60}))
    world.start("refused")
    overview_where(watcher, lambda overview: states(overview) == [("main", "tool"), ("main", "throttled")])


def test_nothing_is_sent_after_unwatch_or_to_a_watcher_that_has_gone(world, scenario):
    quiet, gone, other = (world.connect() for _ in range(3))
    for client in (quiet, gone, other):
        client.call("daemon/watch")
        overview_where(client, lambda overview: not overview["trees"])
    quiet.call("daemon/unwatch")
    gone.close()
    world.start(script.COMMAND)
    overview_where(other, states)
    quiet.call("daemon/status")
    assert len(quiet.notifications) == 1


def test_the_screen_follows_every_tree(world, scenario):
    screen = Screen(world, "status", "--watch")
    screen.sees("^Nothing is running.$")
    client, review = world.start(script.REVIEW)
    _, question = world.start(script.QUESTION)
    screen.sees(
        f"sessions 2 · agents 5 · waiting for you 2\n.*: 1 in flight, 0 queued, 0 throttled\n\n"
        f"{review}  main › coordinator › fixer asks: Edit parser.py\n{question}  main asks: Which separator\\?\n"
    )
    screen.sees(f"{world.workspace}\n. main: {script.REVIEW}\n├ . coordinator: .*\n│ └ . fixer: .*  waiting for you\n")
    screen.type("stray\r\r")
    for session in (review, question):
        client.call("session/cancel", sessionId=session)
    screen.sees(r"\ANothing is running.\Z")
    screen.type("\x03")
    assert screen.finish() == 0


def test_many_trees_with_odd_titles_fit_a_small_screen(world, model):
    model.on("", Stream([HANG]))
    for _ in range(6):
        world.start("\x1b]0;x\x07" + "标题" * 40)
    screen = Screen(world, "status", "--watch", rows=12, columns=50)
    screen.sees(r"\Asessions 6(.*\n){10}and more than fits")
    assert b"\x1b]" not in screen.bytes


def test_in_a_pipe_it_prints_json_and_ends_with_its_reader_or_the_daemon(world):
    first, second = (world.spawn("status", "--watch") for _ in range(2))
    for watch in (first, second):
        assert json.loads(watch.stdout.readline()) == {"trees": [], "queues": []}
    first.stdout.close()
    assert first.wait(PATIENCE) == 0
    world.cli("stop")
    assert second.wait(PATIENCE) == 1 and "The daemon has gone" in second.stderr.read()
