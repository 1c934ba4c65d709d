"""Deleting and pruning, and the limit on the store's size."""

import json
import random
import zlib
from contextlib import suppress
from pathlib import Path

from support.acp import Editor
from support.model import HANG, Stream, call, chunk, task
from support.store import move_back, sql
from support.terminal import Terminal


def stored_bytes(world):
    """Of each file in the data folder, and inflated too if it is a git object."""
    contents = {}
    for file in world.data.rglob("*"):
        if file.is_file() and not file.is_symlink():
            contents[file] = file.read_bytes()
            with suppress(zlib.error):
                contents[file] += zlib.decompress(contents[file])
    return contents


def places_of(world, text):
    files = [file for file, content in stored_bytes(world).items() if text.encode() in content]
    return {file.relative_to(world.data).parts[0].removesuffix("-wal") for file in files}


def titles(world):
    return [each["title"] for each in world.connect().call("session/list")["sessions"]]


def test_nothing_of_a_deleted_tree_is_left_in_the_data_folder(world, model):
    world.commit(kept="as it was\n")
    world.write("draft", "secret-in-snapshot\n")
    world.write("shared", "in both snapshots\n")
    long_output = call("bash", command="touch made; yes secret-in-output | head -20000")
    model.on(
        "secret-in-prompt", [call("write", path="f", content="secret-in-journal"), long_output, task("child")], "ok"
    )
    model.on("child", "secret-in-answer")
    model.on("other", call("bash", command="echo changed > shared"), "ok")
    doomed = world.run("secret-in-prompt", mode="auto")
    world.write("f", "replaced by the user")
    (world.workspace / "draft").unlink()
    other = world.run("other", mode="auto")["sessionId"]
    client = world.connect()
    assert client.call("session/list", search="secret-in-answer")["sessions"]
    assert places_of(world, "secret-in") == {"store.db", "output", "snapshots"}

    assert world.cli("sessions", "delete", doomed["sessionId"]).returncode == 0

    for trace in ("secret-in", doomed["children"][0]["sessionId"]):
        assert not places_of(world, trace)
    assert titles(world) == ["other"] and client.call("usage/report")["total"]["runs"] == 1
    assert "-in both snapshots\n+changed" in world.cli("diff", other).stdout
    assert client.error("session/prompt", sessionId=doomed["sessionId"], prompt="hello").code == 1001
    assert client.error("session/delete", sessionId=doomed["sessionId"]).code == 1001


def test_rows_that_sqlite_has_moved_between_pages_leave_no_copy(world):
    """With `secure_delete` alone, several of these trees leave a trace. That takes too many rows to make by prompts."""
    client = world.connect()
    sessions = [client.call("session/create", workspace=str(world.workspace))["sessionId"] for _ in range(60)]
    chance = random.Random(1)
    rows = []
    for seq in range(2, 12_000):
        number = (seq // 200 + chance.randrange(3)) % len(sessions)
        notice = {"type": "notice", "severity": "info", "text": f"<mark{number}>" * chance.randrange(3, 100)}
        rows.append([sessions[number], seq, json.dumps(notice | {"sessionId": sessions[number], "seq": seq})])
    sql(world, "INSERT INTO events SELECT NULL, value->>0, value->>1, value->>2 FROM json_each(?)", json.dumps(rows))
    doomed = chance.sample(range(len(sessions)), 40)

    for number in doomed:
        client.call("session/delete", sessionId=sessions[number])
        assert not places_of(world, f"<mark{number}>")

    kept = [row for row in rows if sessions.index(row[0]) not in doomed]
    assert [list(row) for row in sql(world, "SELECT root_id, seq, body FROM events WHERE seq > 1 ORDER BY seq")] == kept
    assert sql(world, "PRAGMA integrity_check") == [("ok",)]


def test_what_is_said_after_the_latest_tree_was_deleted_is_found_and_counted(world, model):
    model.on("", "ok")
    client = world.connect()
    session = world.run("first")["sessionId"]
    client.call("usage/report")
    client.call("session/delete", sessionId=session)
    world.run("second")
    assert len(client.call("session/list", search="second")["sessions"]) == 1
    assert client.call("usage/report")["total"]["outcomes"] == {"completed": 1}


def test_a_tree_at_work_a_subagent_and_a_tree_open_elsewhere_are_refused(world, model):
    model.on("root", task("child"), "ok")
    model.on("child", Stream([chunk(content="…"), HANG]))
    client, session = world.start("root")
    child = client.wait_for("message.delta")["sessionId"]

    busy = client.error("session/delete", sessionId=session)
    assert busy.code == 1010 and f"subagentd cancel {session}" in busy.message
    assert f"Delete its root, {session}" in client.error("session/delete", sessionId=child).message
    client.call("session/cancel", sessionId=session)
    elsewhere = world.cli("sessions", "delete", "--standalone", session)
    assert elsewhere.returncode == 1 and "open in another subagentd process" in elsewhere.stderr
    assert not client.notifications and titles(world) == ["root"]

    client.call("session/delete", sessionId=session)
    assert client.notifications[0]["method"] == "session/lagged"
    assert client.error("session/subscribe", sessionId=session).code == 1001


def test_a_tree_with_a_command_in_the_background_is_refused(world, model):
    world.use(call("bash", command="sleep 600", background=True), mode="auto")
    assert "still at work" in world.connect().error("session/delete", sessionId=world.result["sessionId"]).message


def test_a_prompt_sent_just_after_a_deletion_brings_nothing_back(world, model):
    model.on("", "ok")
    client, session = world.start("first")
    client.call("session/wait", sessionId=session)
    deletion = client.send("session/delete", sessionId=session)
    assert client.error("session/prompt", sessionId=session, prompt="too-late").code == 1001
    client.reply(deletion)
    assert titles(world) == [] and not places_of(world, "too-late")


def test_unmerged_work_is_deleted_only_when_the_user_says_so(world, model):
    world.commit()
    model.on("job", call("write", path="half", content="secret-work"), Stream([chunk(content="…"), HANG]))
    model.on("root", task("job", isolation="worktree"), "ok")
    client, session = world.start("root", mode="edit")
    client.wait_for("message.delta", text="…")
    client.call("session/cancel", sessionId=session)
    worktree = client.call("session/wait", sessionId=session)["children"][0]["unmerged"]["worktree"]

    refused = world.cli("sessions", "delete", session)
    assert refused.returncode == 1 and "never merged" in refused.stderr and worktree in refused.stderr
    pruned = client.call("session/prune", unusedDays=0)
    assert pruned["deleted"] == 0 and [each["sessionId"] for each in pruned["kept"]] == [session]
    assert (Path(worktree) / "half").exists()

    assert world.cli("sessions", "delete", "--discard-unmerged", session).returncode == 0
    assert not places_of(world, "secret-work") and not list(world.data.glob("snapshots/*/snapshot-*"))


def test_an_editor_deletes_a_session_that_it_has_open(world, model):
    model.on("secret", "ok")
    editor = Editor(world).new()
    editor.prompt("secret")
    for _ in range(2):
        assert editor.call("session/delete", sessionId=editor.session) == {}
    assert editor.call("session/list") == {"sessions": []} and not places_of(world, "secret")
    assert editor.error("session/load", sessionId=editor.session, cwd=editor.cwd, mcpServers=[]).code == -32002


def test_prune_asks_first_and_takes_only_what_is_old_enough(world, model):
    model.on("", "ok")
    model.on("parent", task("child"), "ok")
    old, recent, parent = (world.run(prompt)["sessionId"] for prompt in ("old", "recent", "parent of a recent child"))
    away = world.connect().call("session/run", workspace=str(world.home), prompt="away")["sessionId"]
    for session in (old, parent, away, recent):
        move_back(world, session, 29 if session == recent else 31)

    unasked = world.cli("sessions", "prune", "--days", 30)
    assert unasked.returncode == 1 and "1 session." in unasked.stderr and "Nothing was deleted" in unasked.stderr
    for answer, code, left in (("n", 1, 4), ("y", 0, 3)):
        terminal = Terminal(world, "sessions", "prune", "--days", 30)
        terminal.expect("y/n")
        terminal.type(answer + "\n")
        assert terminal.finish() == code and len(titles(world)) == left
    assert json.loads(world.cli("sessions", "prune", "--days", 30, "--all", "--yes", "--json").stdout)["deleted"] == 1
    assert titles(world) == ["recent", "parent of a recent child"]
    assert world.cli("sessions", "prune").returncode == 2
    assert world.cli("sessions", "--search", "x", "prune", "--days", 0, "--yes").returncode == 2
    assert world.connect().error("session/prune", unusedDays=-1).code == -32602


def test_old_sessions_go_by_themselves_only_if_the_users_own_settings_say_so(world, model):
    model.on("", "ok")
    move_back(world, world.run("old")["sessionId"], 400)
    world.run("new")

    def titles_after_restart():
        world.cli("stop")
        world.connect().call("usage/report")  # It waits for the upkeep that every start begins with.
        return titles(world)

    project = world.write(".subagentd/config.yaml", "history: {keep_days: 1}")
    assert titles_after_restart() == ["new", "old"]
    assert 'config.yaml:1: "history" is for your own settings' in world.cli("run", "hello").stderr
    project.unlink()
    world.settings("history: {keep_days: 365}")
    assert titles_after_restart() == ["new"]


def test_a_store_that_fills_warns_then_refuses_and_pruning_gives_the_space_back(world, model):
    world.settings("history: {max_mib: 4}")
    model.on("small", "ok")
    model.on("large", "x" * 1_700_000)  # It is stored twice: as a message, and in the Result.
    assert "limit" not in world.cli("run", "large").stderr

    warned = world.cli("run", "large")
    assert warned.returncode == 0 and "over 80% of their limit of 4 MiB" in warned.stderr
    refused = world.cli("run", "small")
    assert refused.returncode == 1 and "sessions prune" in refused.stderr and "history.max_mib" in refused.stderr
    assert titles(world).count("large") == 2

    assert world.cli("sessions", "prune", "--days", 0, "--yes").returncode == 0
    assert sum(file.stat().st_size for file in world.data.glob("store.db*")) < 500_000
    assert world.cli("run", "small").stdout == "ok\n"


def test_long_outputs_count_towards_the_limit(world, model):
    world.settings("history: {max_mib: 2}")
    world.use(call("bash", command="yes | head -c 3000000"), mode="auto")
    world.cli("stop")
    sql(world, "UPDATE upkeep SET measured_ms = measured_ms - 3600000")
    assert world.connect().call("usage/report")["storedBytes"] > 3_000_000
    assert "no turn can begin" in world.cli("run", "use tools").stderr
