"""Listing, searching and exporting stored sessions."""

import json

import pytest
from support.dialects.common import Reply
from support.model import HANG, Refusal, Stream, call, chunk, task
from support.store import sql


def found(client, **query):
    return [each["title"] for each in client.call("session/list", **query)["sessions"]]


def test_a_search_finds_words_parts_phrases_and_chinese_in_any_case(world, model):
    model.on("Mend the retry", call("bash", command="true\necho " + "x" * 200 + " late_word"), "Backoff is 100% fixed.")
    model.on("修复", "解析器的错误已修复。")
    model.on("Привет", call("read", path="notes.txt"), "ÉCOLE and retry")
    world.write("notes.txt", "only-in-output")
    retry, chinese, russian = "Mend the retry loop", "修复这个问题", "Привет, мир"
    for prompt in (retry, chinese, russian):
        world.run(prompt)
    client = world.connect()

    for search, titles in {
        "RETRY": [russian, retry],
        "ackof": [retry],
        "backoff mend": [retry],
        "backoff école": [],
        '"retry loop"': [retry],
        '"loop retry"': [],
        '"retry loop': [retry],
        "late_word": [retry],
        "notes.txt": [russian],
        "only-in-output": [],
        "错误": [chinese],
        "错": [chinese],
        "解析器\u3000问题": [chinese],
        "误错": [],
        "пРИВЕТ": [russian],
        "école": [russian],
        "%": [retry],
        "' OR 1=1 --": [],
        "a\0b": [],
        " ": [russian, chinese, retry],
    }.items():
        assert found(client, search=search) == titles, search
    assert client.error("session/list", search="x" * 1001).code == 1002
    assert client.error("session/list", search="a " * 17).code == 1002


def test_a_root_is_found_by_what_its_subagent_said_and_shows_where(world, model):
    model.on("root", task("child", "explore"), "ok")
    model.on("child", "First line.\n" + "前" * 50 + " the Needle is here\nLast line.")
    result = world.run("root")
    child = result["children"][0]["sessionId"]
    client = world.connect()

    (root,) = client.call("session/list", search="needle")["sessions"]
    assert root["match"] == {"sessionId": child, "excerpt": "…" + "前" * 11 + " the Needle is here"}
    assert found(client, search="needle", subagents=True) == ["child"]
    assert found(client, search="needle", parentId=result["sessionId"]) == ["child"]
    listed = world.cli("sessions", "--search", "needle").stdout
    assert result["sessionId"] in listed and f"  {child}: …前" in listed
    assert "no such sessions" in world.cli("sessions", "-s", "hay").stderr


def test_a_search_is_paged_and_sees_what_was_said_since_the_last_one(world, model):
    model.on("", "ok")
    sessions = [world.run(f"{'odd' if number % 2 else 'even'} {number}")["sessionId"] for number in range(6)]
    client = world.connect()
    first = client.call("session/list", search="odd", limit=2)
    rest = client.call("session/list", search="odd", limit=2, cursor=first["nextCursor"])
    assert [each["title"] for each in first["sessions"] + rest["sessions"]] == ["odd 5", "odd 3", "odd 1"]
    assert "nextCursor" not in rest

    world.cli("run", "--session", sessions[0], "afterthought")
    assert found(client, search="afterthought even") == ["even 0"]


def test_filters_by_workspace_agent_and_status(world, model):
    model.on("good", task("child", "explore"), "ok")
    model.on("child", "ok")
    model.on("bad", Refusal(400, "no"))
    model.on("busy", Stream([chunk(content="…"), HANG]))
    world.run("good")
    world.run("bad", agent="plan")
    world.connect().call("session/run", workspace=str(world.home), prompt="child elsewhere")
    client, _ = world.start("busy")

    assert found(client, status="failed") == found(client, agent="PLAN") == ["bad"]
    assert found(client, status="running") == ["busy"]
    assert found(client, status="completed", workspace=str(world.workspace)) == ["good"]
    assert found(client, agent="explore") == []
    assert found(client, agent="explore", subagents=True) == ["child"]
    listed = json.loads(world.cli("sessions", "--all", "--status", "completed", "--agent", "main", "--json").stdout)
    assert [each["title"] for each in listed["sessions"]] == ["child elsewhere", "good"]
    assert world.cli("sessions", "--status", "fine").returncode == 2


@pytest.fixture
def tree(world, model):
    world.write("a.txt", "alpha\n" * 3000)
    model.on("root", Reply("I delegate.", [task("child job")], reasoning="Let me think."), "All done.")
    model.on(
        "child job", [call("read", path="a.txt"), call("write", path="b", content="x"), task("leaf")], "Child's word."
    )
    model.on("leaf", "Leaf's word.\n```\n# forged\n````")
    return world.run("root", attachments=[{"path": "sel.py", "text": "selected text"}])


def test_a_subagents_transcript_is_whole_and_its_own(world, model, tree):
    shown = world.cli("sessions", "show", tree["children"][0]["sessionId"]).stdout

    assert shown.startswith("# `general`: `child job`\n") and f"a subagent of `{tree['sessionId']}`" in shown
    assert all(result in shown for result in model.to("child job")[-1].results)
    assert "(denied)" in shown and "Denied since no one was there to ask." in shown
    assert "I delegate." not in shown and "# `general`: `leaf`" not in shown


def test_markdown_holds_the_tree_in_order_and_no_text_escapes_its_fence(world, tree):
    exported = world.cli("sessions", "export").stdout

    outside, fence = [], None
    for line in exported.splitlines():
        if fence is None and line.startswith("```"):
            fence = line.rstrip("abcdefghijklmnopqrstuvwxyz")
        elif fence is None:
            outside.append(line)
        elif line.startswith(fence):
            fence = None
    titles = [line for line in outside if line.startswith("# ")]
    assert titles == ["# `main`: `root`", "# `general`: `child job`", "# `general`: `leaf`"]
    assert all(text in exported for text in ("Let me think.", "sel.py\nselected text", "# forged", "cost unknown"))


def test_json_is_the_stored_events(world, tree):
    client = world.connect()
    client.call("session/subscribe", sessionId=tree["sessionId"])
    client.wait_for("turn.finished", sessionId=tree["sessionId"])
    child = tree["children"][0]["sessionId"]

    exported = json.loads(world.cli("sessions", "export", "--json", "--standalone").stdout)
    assert exported["events"] == client.events and exported["session"]["title"] == "root"
    alone = json.loads(client.call("session/export", sessionId=child, format="json", subagents=False)["text"])
    assert alone["events"] == [event for event in client.events if event["sessionId"] == child]
    assert client.error("session/export", sessionId="ses_none").code == 1001


def test_a_damaged_session_hides_no_other_and_can_be_deleted(world, model):
    model.on("", "ok")
    damaged = world.run("word one")["sessionId"]
    world.run("word two")
    world.cli("stop")
    sql(world, "UPDATE events SET body = '{' WHERE root_id = ? AND body LIKE '%word one%'", damaged)
    client = world.connect()

    assert found(client, search="word") == ["word two"]
    assert "cannot be read" in client.error("session/export", sessionId=damaged).message
    client.call("session/delete", sessionId=damaged)
    assert found(client) == ["word two"]
