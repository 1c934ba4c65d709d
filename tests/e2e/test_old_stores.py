"""A store of each version, made by scripts/keep-store, is opened and used by this one."""

import json
import shutil
from pathlib import Path

import pytest
from support.store import sql

VERSIONS = sorted(file.parent for file in Path(__file__).with_name("stores").glob("*/store.db"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def facts(request, world):
    """Puts a copy in place, with its paths moved to this world. `events` are as they were written, by tree."""
    world.data.mkdir(parents=True)
    shutil.copy(request.param / "store.db", world.data)
    text = (request.param / "facts.json").read_text()
    moved = json.loads(text)["root"], str(world.root)
    columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE c.type = 'TEXT'"
    for table, column in sql(world, columns):
        sql(world, f"UPDATE {table} SET {column} = replace({column}, ?, ?)", *moved)
    events = {}
    for root, body in sql(world, "SELECT root_id, body FROM events ORDER BY root_id, seq"):
        events.setdefault(root, []).append(json.loads(body))
    return json.loads(text.replace(*moved)) | {"events": events}


def test_there_is_a_store_of_this_version(world):
    assert world.cli("--version").stdout.split()[1] in [folder.name for folder in VERSIONS]


def test_every_session_and_event_is_still_there(world, facts):
    client = world.connect()
    listed = {each["sessionId"]: each for each in client.call("session/list", subagents=True)["sessions"]}
    assert len(listed) == len(facts["sessions"])
    for then in facts["sessions"]:
        now = listed[then["sessionId"]]
        if then["sessionId"] == facts["crashed"]:
            then |= {"status": "interrupted", "updatedMs": now["updatedMs"]}
        assert then.items() <= now.items()
        assert then["title"] in client.call("session/export", sessionId=then["sessionId"])["text"]
        assert then["title"] in client.call("report/render", sessionId=then["sessionId"])["html"]

    for root, events in facts["events"].items():
        watcher = world.connect()
        last = watcher.call("session/subscribe", sessionId=root)["lastSeq"]
        watcher.wait_for("turn.finished", seq=last)
        assert watcher.events[: len(events)] == events
    assert sql(world, "PRAGMA integrity_check") == [("ok",)]


def test_it_is_searched_and_summed_whole(world, facts):
    client = world.connect()
    for search, session in {"解析器": "busy", "made.txt": "undoable"}.items():
        assert [each["sessionId"] for each in client.call("session/list", search=search)["sessions"]] == [
            facts[session]
        ]

    events = [event for tree in facts["events"].values() for event in tree]
    requests = [event["request"] for event in events if event["type"] == "usage"]
    total = client.call("usage/report", days=36500)["total"]
    assert total["runs"] == sum(event["type"] == "turn.started" for event in events)
    for figure in ("inputTokens", "outputTokens", "cachedTokens", "costUsd"):
        assert total["own"][figure] == pytest.approx(sum(request[figure] for request in requests))


def test_its_sessions_go_on_are_undone_and_are_deleted(world, model, facts):
    model.on("Go on", "Going on.")
    for session, remembered in {"busy": "The parser was mended.", "crashed": "Hang"}.items():
        assert world.cli("run", "--session", facts[session], "Go on").stdout == "Going on.\n"
        assert remembered in model.requests[-1].raw
    assert "touch built" in world.cli("trust", "--list").stdout

    made = world.write("made.txt", "made\n")
    assert world.cli("undo", facts["undoable"]).stdout == "reverted made.txt\n" and not made.exists()

    assert world.connect().call("session/prune", unusedDays=0)["deleted"] == len(facts["events"])
    assert "解析器".encode() not in (world.data / "store.db").read_bytes()
