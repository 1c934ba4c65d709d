"""kill -9 at seeded moments of a fan-out with edits. SUBAGENTD_KILLS says how many."""

import os
import random
import signal
import sqlite3

import pytest
from support.model import call, task
from support.world import Lifeline, has_exited

CHILDREN = 6
VERSIONS = [letter * 30_000 for letter in "abc"]
EVENTS_IN_A_WHOLE_RUN = 140


@pytest.mark.parametrize("seed", range(int(os.environ.get("SUBAGENTD_KILLS", "20"))))
def test_a_kill_loses_nothing_that_was_acknowledged(world, model, seed):
    world.settings("permission: {'*': allow}")
    lifeline = Lifeline(world)
    sleeper = call("bash", command=Lifeline.HOLD + "setsid sleep 97 & sleep 97")
    children = [task(f"writer {number}", background=number % 2 == 1) for number in range(CHILDREN)]
    model.on("root", task("sleeper", background=True), lambda _: (lifeline.wait_until_held(), children)[1], "waiting")
    model.on("sleeper", sleeper)
    model.on("[general", "waiting")
    model.on("go on", "ok")
    for number in range(CHILDREN):
        writes = [call("write", path=f"file{number}", content=content) for content in VERSIONS]
        model.on(f"writer {number}", *writes, f"ANSWER-{number}")

    client, session = world.start("root")
    pid = client.call("daemon/status")["pid"]
    model.wait_for("writer")
    moment = random.Random(seed).randrange(EVENTS_IN_A_WHOLE_RUN)
    while len(client.events) < moment and len(client.seen("turn.finished")) < CHILDREN:
        client.receive()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid) and lifeline.is_dropped(patience=30)
    acknowledged = [event for event in client.events if "seq" in event]

    assert all(file.read_text() in VERSIONS for file in world.workspace.iterdir() if file.is_file())
    later = world.connect()
    later.call("session/subscribe", sessionId=session)
    result = later.wait_for("turn.finished", sessionId=session)["result"]
    assert result["status"] == "interrupted" and later.events[: len(acknowledged)] == acknowledged

    later.call("session/prompt", sessionId=session, prompt="go on")
    assert later.call("session/wait", sessionId=session)["status"] == "completed"
    (request,) = model.to("go on")
    for child in result["children"]:
        assert child["status"] != "completed" or request.raw.count(child["text"]) == 1
    assert len(model.to("sleeper")) == 1

    later.call("session/undo", sessionId=session)
    assert not list(world.workspace.glob("file*"))
    database = sqlite3.connect(world.data / "store.db")
    assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    database.close()
