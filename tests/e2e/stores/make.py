"""Writes a store with the binary in $SUBAGENTD, and beside it what that binary said of the store's sessions."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

from support.dialects.common import Reply
from support.model import HANG, OVERFLOW, Model, Refusal, Stream, call, chunk, task
from support.store import sql
from support.world import World, has_exited


def busy_tree(world):
    """Has every type of stored event."""
    on = world.model.on
    calls = [
        call("todo", items=[{"text": "Mend the parser", "status": "pending"}]),
        call("question", question="Which separator?"),
        call("edit", path="parser.py", old="old", new="new"),
        call("bash", command="touch built"),
        task("Write the notes", isolation="worktree"),
    ]
    on("Mend", Reply("我先看看解析器。", calls, reasoning="It is the separator."), "Mended.")
    on("Write the notes", call("write", path="notes.md", content="Notes\n"), "Written.")
    on("Also look", [task("Look", "explore")] * 2, OVERFLOW)
    on("Look", "Nothing more.")
    on("[user] Mend", "The parser was mended.")
    on("[A summary", "All done.")
    client, session = world.start("Mend the parser", mode="edit")
    question = client.wait_for("question.asked")
    client.call("session/prompt", sessionId=session, prompt="Also look around")
    client.call("question/respond", questionId=question["questionId"], answer="A comma")
    approval = client.wait_for("approval.requested")
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow", remember="workspace")
    assert client.call("session/wait", sessionId=session)["status"] == "completed"
    return session


def fill(world):
    world.commit(**{"parser.py": "old\n"})
    provider = f"{{base_url: '{world.model.url}', max_concurrent: 1, price: {{input: 3, output: 15}}}}"
    world.settings(f"model: p/m\nproviders: {{p: {provider}}}")
    world.model.on("Write", call("write", path="made.txt", content="made\n"), "Made.")
    world.model.on("Fail", Refusal(400, "No."))
    world.model.on("Hang", Stream([chunk(content="…"), HANG]))

    busy = busy_tree(world)
    client = world.connect()
    client.call("usage/report")  # So some of the log is in the digest, and the rest is not.
    undoable = world.run("Write a file", mode="edit")["sessionId"]
    world.run("Fail")
    watcher, crashed = world.start("Hang")
    watcher.wait_for("message.delta")
    listed = client.call("session/list", subagents=True)["sessions"]
    os.kill(pid := world.daemon_pid(), signal.SIGKILL)
    assert has_exited(pid)
    return {"root": str(world.root), "busy": busy, "undoable": undoable, "crashed": crashed, "sessions": listed}


def main(folder):
    tempfile.tempdir = "/tmp"  # The store holds the workspace's path.
    world = World(Model())
    try:
        facts = fill(world)
        folder.mkdir()
        sql(world, "PRAGMA wal_checkpoint(TRUNCATE)")
        (folder / "store.db").write_bytes((world.data / "store.db").read_bytes())
        (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
    finally:
        world.remove()
        world.model.stop()


main(Path(__file__).with_name(sys.argv[1]))
