import os
import resource
import signal
import sqlite3
import threading

from support.model import HANG, KEY, Stream, call, chunk, task
from support.world import Lifeline, has_exited


def stored(events):
    return [event for event in events if "seq" in event]


def test_a_replay_is_what_a_live_subscriber_saw(world, model):
    model.on("root", [task("child")] * 3, "done")
    model.on("child", call("list"), "ok")
    live, session = world.start("root")
    live.wait_for("turn.finished", sessionId=session)
    events = stored(live.events)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))

    world.cli("stop")
    for after in (0, 7):
        late = world.connect()
        assert late.call("session/subscribe", sessionId=session, afterSeq=after) == {"lastSeq": len(events)}
        late.wait_for("turn.finished", sessionId=session)
        assert late.events == events[after:]
    assert "afterSeq" in late.error("session/subscribe", sessionId=session, afterSeq=len(events) + 1).message


def test_who_joins_mid_message_gets_the_text_so_far(world, model):
    go_on = threading.Event()
    model.on("talk", Stream([chunk(content="one "), chunk(content="two "), go_on, chunk("stop", content="three")]))
    first, session = world.start("talk")
    first.wait_for("message.delta", text="two ")

    second = world.connect()
    second.call("session/subscribe", sessionId=session)
    second.wait_for("message.delta")
    go_on.set()

    for client in (first, second):
        client.wait_for("turn.finished")
        assert "".join(event["text"] for event in client.seen("message.delta")) == "one two three"
    assert stored(first.events) == stored(second.events)


def test_a_subscriber_that_never_reads_is_dropped_and_can_resume(world, model):
    piece = "x" * 20_000
    model.on("flood", Stream([*[chunk(content=piece)] * 400, chunk("stop")]))
    asleep = world.connect()
    session = asleep.call("session/create", workspace=str(world.workspace))["sessionId"]
    asleep.call("session/subscribe", sessionId=session)

    other = world.connect()
    other.call("session/prompt", sessionId=session, prompt="flood")
    assert other.call("session/wait", sessionId=session)["text"] == piece * 400

    while not asleep.notifications:
        asleep.receive()
    lagged = asleep.notifications[0]
    assert lagged["method"] == "session/lagged"
    asleep.call("session/subscribe", sessionId=session, afterSeq=lagged["params"]["lastSeq"])
    while not asleep.seen("turn.finished") and len(asleep.notifications) == 1:
        asleep.receive()
    seqs = [event["seq"] for event in stored(asleep.events)]
    assert seqs == list(range(1, len(seqs) + 1)) and asleep.seen("turn.finished")


def test_a_prompt_to_a_busy_session_enters_at_the_next_step(world, model):
    steered = threading.Event()
    opening = {"index": 0, "id": "a", "function": {"name": "list", "arguments": "{}"}}
    model.on("begin", Stream([steered, chunk("tool_calls", tool_calls=[opening])]))
    model.on("instead", "changed course")
    client, session = world.start("begin")
    model.wait_for("begin")

    turn = client.call("session/prompt", sessionId=session, prompt="instead")
    steered.set()

    result = client.call("session/wait", sessionId=session)
    assert (result["turnId"], result["text"]) == (turn["turnId"], "changed course")
    roles = [message["role"] for message in model.requests[-1].messages]
    assert roles == ["system", "user", "assistant", "tool", "user"]


def test_a_cancel_between_calls_leaves_a_history_that_the_provider_accepts(world, model):
    world.settings("permission: {'*': allow}")
    commands = ["echo first", Lifeline.HOLD + "timeout 97 sleep 97 & wait", "touch third"]
    model.on("begin", [call("bash", command=command) for command in commands])
    model.on("again", "ok")
    lifeline = Lifeline(world)
    client, session = world.start("begin")
    lifeline.wait_until_held()
    client.call("session/prompt", sessionId=session, prompt="said meanwhile")

    client.call("session/cancel", sessionId=session)

    assert lifeline.is_dropped()
    assert [event["status"] for event in client.seen("tool.finished")] == ["completed", "cancelled", "cancelled"]
    assert not (world.workspace / "third").exists()
    client.call("session/prompt", sessionId=session, prompt="again")
    assert client.call("session/wait", sessionId=session)["status"] == "completed"
    assert "said meanwhile" in model.requests[-1].raw


def test_each_request_extends_the_last_byte_for_byte_across_a_restart(world, model):
    world.write("a.txt", b"caf\xe9 \xf0\x9f\x98\x80\n")
    model.on("one", call("read", path="a.txt"), "first")
    model.on("two", "second")
    session = world.run("one")["sessionId"]
    world.cli("stop")
    world.cli("run", "--session", session, "two")
    assert len(model.requests) == 3
    for earlier, later in zip(model.requests, model.requests[1:]):
        assert later.raw.startswith(earlier.raw.removesuffix("]}"))


def test_after_a_crash_finished_children_are_kept_and_nothing_runs_again(world, model):
    model.on("root", [task("quick"), task("slow")])
    model.on("quick", "QUICK-ANSWER")
    model.on("slow", call("bash", command="touch ran"))
    model.on("go on", "ok")
    client, session = world.start("root")
    client.wait_for("turn.finished")
    client.wait_for("approval.requested")
    pid = world.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid)

    client = world.connect()
    assert [each["status"] for each in client.call("session/list")["sessions"]] == ["interrupted"]
    result = client.call("session/wait", sessionId=session)
    assert [child["status"] for child in result["children"]] == ["completed", "interrupted"]
    assert client.call("approval/list") == {"approvals": [], "questions": []}

    client.call("session/prompt", sessionId=session, prompt="go on")
    assert client.call("session/wait", sessionId=session)["text"] == "ok"
    assert model.requests[-1].raw.count("QUICK-ANSWER") == 1
    assert len(model.to("slow")) == 1


def test_a_tree_belongs_to_one_process_at_a_time(world, model):
    model.on("slow", Stream([HANG]))
    standalone = world.spawn("run", "--standalone", "slow")
    model.wait_for("slow")
    client = world.connect()
    (session,) = client.call("session/list")["sessions"]
    assert session["status"] == "running"
    assert client.error("session/prompt", sessionId=session["sessionId"], prompt="x").code == 1007

    standalone.kill()
    standalone.wait()
    assert client.call("session/wait", sessionId=session["sessionId"])["status"] == "interrupted"


def test_lists_are_paged_and_filtered(world, model):
    model.on("job", "ok")
    made = [world.run(f"job {number}")["sessionId"] for number in range(5)]
    world.use(task("job below"))
    client = world.connect()
    client.call("session/create", workspace=str(world.home))

    listed, more = [], {}
    while True:
        page = client.call("session/list", workspace=str(world.workspace), limit=2, **more)
        listed += page["sessions"]
        if "nextCursor" not in page:
            break
        more = {"cursor": page["nextCursor"]}

    assert sorted(each["sessionId"] for each in listed) == sorted([*made, world.result["sessionId"]])
    assert listed[0]["title"] == "use tools"
    (child,) = client.call("session/list", parentId=world.result["sessionId"])["sessions"]
    assert client.call("session/get", sessionId=child["sessionId"])["rootId"] == world.result["sessionId"]


def test_a_turn_uses_its_clients_environment_which_is_never_stored(world, model):
    world.settings("permission: {'*': allow}")
    world.cli("rpc", "initialize", env={"ONLY_THE_DAEMONS": "1"})
    model.on("env", call("bash", command='echo "$MINE,$ONLY_THE_DAEMONS,$SUBAGENTD_API_KEY"'), "ok")

    world.cli("run", "env", env={"MINE": "mine", "SUBAGENTD_API_KEY": "sk-second-key", "UNUSED": "never-stored"})

    assert model.requests[-1].results == ["mine,,\n"]
    assert model.requests[-1].headers["Authorization"] == "Bearer sk-second-key"
    world.cli("stop")
    on_disk = b"".join(file.read_bytes() for file in world.data.iterdir() if file.is_file())
    for secret in (KEY, "sk-second-key", "never-stored"):
        assert secret.encode() not in on_disk


def test_attachments_reach_the_model(world, model):
    model.on("look", "ok")
    world.run("look", attachments=[{"path": "a.py:1-2", "text": "selected"}, {"path": "b.py"}])
    expected = 'look\n\n<attachment path="a.py:1-2">\nselected\n</attachment>\n\n<attachment path="b.py"/>'
    assert model.requests[0].prompt == expected


def test_the_store_is_versioned_and_a_newer_one_is_left_alone(world):
    world.cli("sessions", "--standalone")
    database = sqlite3.connect(world.data / "store.db")
    assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert database.execute("PRAGMA user_version").fetchone() == (1,)
    database.execute("PRAGMA user_version = 99")
    database.close()

    for flags in ([], ["--standalone"]):
        refused = world.cli("sessions", *flags)
        assert refused.returncode == 1 and "a newer subagentd wrote it" in refused.stderr


def test_a_store_that_cannot_grow_fails_the_turn_and_loses_nothing_stored(world, model):
    model.on("small", "kept")
    model.on("large", "x" * 3_000_000)
    session = world.run("small")["sessionId"]
    pid = world.daemon_pid()
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))

    failed = world.cli("run", "--session", session, "large")

    resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert failed.returncode == 1 and "Cannot use the store" in failed.stderr
    assert world.cli("run", "--session", session, "small").stdout == "kept\n"
    assert model.requests[-1].messages[2]["content"] == "kept"
    assert world.daemon_pid() == pid
