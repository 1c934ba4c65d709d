import json
import re
import threading
from pathlib import Path

import pytest
from support.model import HANG, Stream, call, chunk, task

LINES = "".join(f"line {number}\n" for number in range(40))


def edit(path, number, new):
    return call("edit", path=path, old=f"line {number}\n", new=f"{new}\n")


def undo(world, session, **options):
    return world.connect().call("session/undo", sessionId=session, **options)


def diff(world, session):
    return {file["path"]: file for file in world.connect().call("session/diff", sessionId=session)["files"]}


def changed_lines(file):
    return [line for line in file["diff"].splitlines() if re.match(r"[-+](?![-+])", line)]


def test_one_childs_changes_are_shown_undone_and_redone_alone(world, model):
    shared = world.write("shared", LINES)
    model.on("root", task("a"), task("b"), task("c"), "done")
    model.on("a", [edit("shared", 1, "by a"), call("write", path="new", content="a\n")], "ok")
    model.on("b", edit("shared", 20, "by b"), "ok")
    model.on("c", call("edit", path="shared", old="by b", new="by c"), "ok")
    model.on("next", "ok")
    result = world.run("root", mode="edit")
    a, b, _ = (child["sessionId"] for child in result["children"])
    world.cli("stop")
    shared.write_text(shared.read_text() + "the user's\n")
    before = shared.read_text()

    assert changed_lines(diff(world, a)["shared"]) == ["-line 1", "+by a"]
    assert changed_lines(diff(world, result["sessionId"])["shared"]) == ["-line 1", "+by a", "-line 20", "+by c"]

    assert undo(world, b) == {"reverted": [], "conflicts": ["shared"]}
    assert shared.read_text() == before
    assert undo(world, a) == {"reverted": ["new", "shared"], "conflicts": []}
    assert shared.read_text() == before.replace("by a", "line 1") and not (world.workspace / "new").exists()
    assert undo(world, a) == {"reverted": [], "conflicts": []} and diff(world, a) == {}

    assert undo(world, a, redo=True)["reverted"] == ["new", "shared"]
    assert shared.read_text() == before
    assert world.cli("undo").stdout == "reverted new\nreverted shared\n"
    assert shared.read_text() == LINES + "the user's\n"
    world.cli("run", "--session", result["sessionId"], "next")
    assert "The user has undone the changes to: new, shared" in model.requests[-1].raw


def test_a_session_at_work_is_not_undone(world, model):
    model.on("go", call("write", path="a", content="x"), Stream([HANG]))
    client, session = world.start("go", mode="edit")
    model.wait_for("go", 2)
    assert client.error("session/undo", sessionId=session).code == 1010


def test_the_trees_diff_shows_what_commands_changed_which_is_undone_only_by_path(world):
    world.settings("permission: {'*': allow}")
    world.commit(tracked=LINES, edited=LINES, gone="bye\n")
    world.write("tracked", LINES + "uncommitted\n")
    world.git("add", "tracked")
    git_state = [(world.workspace / ".git" / name).read_bytes() for name in ("index", "HEAD")]
    world.use(edit("edited", 1, "by tool"), call("bash", command="sed -i s/line.2$/by-sed/ tracked edited; rm gone"))
    session = world.result["sessionId"]

    files = diff(world, session)
    assert {path: (changed_lines(file), file["journalled"]) for path, file in files.items()} == {
        "edited": (["-line 1", "-line 2", "+by tool", "+by-sed"], True),
        "gone": (["-bye"], False),
        "tracked": (["-line 2", "+by-sed"], False),
    }
    assert world.cli("diff").stdout == "".join(file["diff"] for file in files.values())

    assert undo(world, session, paths=["gone", "tracked", "edited"])["reverted"] == ["edited", "gone", "tracked"]
    assert [(world.workspace / name).read_text() for name in files] == [LINES, "bye\n", LINES + "uncommitted\n"]
    undo(world, session, redo=True)
    assert diff(world, session).keys() == files.keys()
    assert [(world.workspace / ".git" / name).read_bytes() for name in ("index", "HEAD")] == git_state
    assert world.git("stash", "list") == b""


def isolated(prompt):
    return task(prompt, isolation="worktree")


def test_eight_isolated_writers_merge_back_and_one_can_be_undone(world, model):
    world.settings("permission: {'*': allow}")
    world.commit(shared=LINES)
    all_begun = threading.Barrier(8, timeout=60)
    for number in range(8):
        calls = [edit("shared", number * 5, f"by {number}"), call("bash", command=f"echo {number} > made{number}")]
        model.on(f"writer {number}", lambda _, calls=calls: (all_begun.wait(), calls)[1], "ok")

    world.use(*[isolated(f"writer {number}") for number in range(8)])

    shared = world.workspace / "shared"
    assert re.findall(r"by \d", shared.read_text()) == [f"by {number}" for number in range(8)]
    children = sorted(world.result["children"], key=lambda child: child["changedFiles"])
    assert [child["changedFiles"] for child in children] == [[f"made{number}", "shared"] for number in range(8)]
    assert not list(world.data.glob("worktrees/*/*"))

    assert undo(world, children[3]["sessionId"])["reverted"] == ["made3", "shared"]
    assert re.findall(r"by \d", shared.read_text()) == [f"by {number}" for number in range(8) if number != 3]
    assert len(list(world.workspace.glob("made*"))) == 7


def test_an_isolated_child_sees_uncommitted_work_and_cannot_write_the_original(world, model):
    world.commit(a="committed\n", **{".gitignore": "deps/\n"})
    world.git("checkout", "-b", "feature")
    original = world.write("a", "uncommitted\n")
    world.write("deps/lib", "installed\n")
    model.on(
        "job",
        [call("read", path="a"), call("read", path="deps/lib"), call("write", path=str(original), content="x")],
        "ok",
    )
    world.use(isolated("job"), mode="edit")
    current, ignored, refused = model.to("job")[-1].results
    assert (current, ignored) == ("1\tuncommitted\n", "1\tinstalled\n") and "that path is the original" in refused
    assert original.read_text() == "uncommitted\n"


def test_a_conflict_keeps_both_sides_and_tells_the_parent(world, model):
    world.commit(a=LINES)
    model.on(
        "job",
        [edit("a", 1, "theirs"), call("write", path="b", content="new\n")],
        lambda _: (world.write("a", LINES.replace("line 1\n", "ours\n")), "ok")[1],
    )

    (report,) = world.use(isolated("job"), mode="edit")

    (child,) = world.result["children"]
    assert (child["changedFiles"], child["unmerged"]["paths"]) == (["b"], ["a"])
    assert "ours" in (world.workspace / "a").read_text()
    assert "theirs" in (Path(child["unmerged"]["worktree"]) / "a").read_text()
    assert "NOT merged into the workspace: a." in report and child["unmerged"]["worktree"] in report


def test_a_merge_is_asked_like_any_write_and_what_is_refused_is_kept(world, model):
    world.commit()
    model.on("root", isolated("job"), "done")
    model.on("job", [call("write", path=name, content="x\n") for name in "ab"], "ok")
    client, session = world.start("root")
    for number, decision in enumerate(["allow", "deny"]):
        approval = client.wait_for_all("approval.requested", number + 1)[number]
        assert approval["title"] == f"Merge {'ab'[number]}" and "+x" in approval["diff"]
        client.call("approval/respond", approvalId=approval["approvalId"], decision=decision)
    (child,) = client.call("session/wait", sessionId=session)["children"]
    assert (child["changedFiles"], child["denied"]) == (["a"], ["Merge b"])
    assert (Path(child["unmerged"]["worktree"]) / "b").exists() and not (world.workspace / "b").exists()


def test_cancelled_work_stays_in_its_worktree_and_merges_when_it_is_finished(world, model):
    world.commit()
    world.agent("apart", isolation="worktree")
    model.on("root", task("job", "apart"), "done")
    model.on("job", call("write", path="half", content="x"), Stream([chunk(content="…"), HANG]))
    model.on("finish", call("write", path="other-half", content="x"), "ok")
    client, session = world.start("root", mode="edit")
    child = client.wait_for("message.delta", text="…")["sessionId"]
    assert world.cli("cancel", child).returncode == 0
    assert client.call("session/wait", sessionId=session)["children"][0]["unmerged"]["paths"] == ["half"]
    assert not (world.workspace / "half").exists()

    world.cli("stop")
    result = json.loads(world.cli("run", "--json", "--session", child, "finish").stdout)
    assert result["changedFiles"] == ["half", "other-half"] and "unmerged" not in result


def test_where_no_worktree_can_be_made_nothing_runs(world, model):
    (report,) = world.use(isolated("job"), mode="edit")
    assert "failed. No worktree could be made" in report and "git" in report and not model.to("job")


@pytest.mark.parametrize("ignore, works", [("*.o\r\n\r\n", True), ("part/*\n!part/a\n", True), ("part/\n", False)])
def test_a_new_subfolder_can_be_isolated_unless_git_ignores_it(world, model, ignore, works):
    world.commit(**{".gitignore": ignore})
    world.workspace = world.write("part/a", "a\n").parent
    model.on("job", "ok")
    (report,) = world.use(isolated("job"), mode="edit")
    assert bool(model.to("job")) == works == ("Run git init" not in report)


def test_a_diff_may_be_of_paths_only(world):
    world.use(write("a", "x\n"), mode="edit")
    listed = world.connect().call("session/diff", sessionId=world.result["sessionId"], pathsOnly=True)
    assert listed == {"files": [{"path": "a", "diff": "", "journalled": True}]}


def write(path, content):
    return call("write", path=path, content=content)


def test_going_on_after_a_partial_merge_merges_only_what_is_new(world, model):
    world.commit(a="0\n", b="0\n", c="0\n")
    model.on("job", [write(name, "1\n") for name in "abc"], lambda _: (world.write("b", "ours\n"), "ok")[1])
    model.on("again", [write("a", "2\n"), write("b", "0\n"), write("c", "0\n")], "ok")
    world.use(isolated("job"), mode="edit")
    (child,) = world.result["children"]
    assert child["unmerged"]["paths"] == ["b"]

    result = json.loads(world.cli("run", "--json", "--session", child["sessionId"], "again").stdout)

    assert [(world.workspace / name).read_text() for name in "abc"] == ["2\n", "ours\n", "0\n"]
    assert result["changedFiles"] == ["a", "c"] and "unmerged" not in result


def test_an_isolated_coordinator_merges_its_workers_files_ignored_ones_too(world, model):
    world.commit(**{".gitignore": "out/\n"})
    world.agent("coordinator", tools=["task"], isolation="worktree")
    model.on("lead", task("work", "general"), "ok")
    model.on("work", [write("a", "x"), write("out/report.md", "x")], "ok")
    world.use(task("lead", "coordinator"), mode="edit")
    assert world.result["changedFiles"] == ["a", "out/report.md"]
    assert (world.workspace / "out/report.md").read_text() == "x"


def test_a_child_that_was_not_isolated_is_not_continued_as_if_it_were(world, model):
    def go_on(request):
        return task("job", isolation="worktree", session_id=re.search(r"ses_\w+", request.results[0])[0])

    model.on("root", task("job"), go_on, "done")
    model.on("job", "ok")
    assert len(world.run("root")["children"]) == 1 and "not isolated" in model.requests[-1].results[1]


def test_a_worktree_stays_until_a_descendant_that_the_user_prompted_has_finished(world, model):
    world.commit()
    prompted, parent_done = threading.Event(), threading.Event()
    model.on("root", isolated("middle"), "done")
    model.on("middle", task("leaf"), Stream([prompted, chunk("stop", content="middle done")]))
    model.on("leaf", "ok")
    model.on("more", lambda _: (parent_done.wait(60), write("late", "x"))[1], "ok")
    client, session = world.start("root", mode="edit")
    client.call("session/prompt", sessionId=client.wait_for("turn.finished")["sessionId"], prompt="more")
    prompted.set()
    client.wait_for("message.completed", text="middle done")
    parent_done.set()
    assert client.call("session/wait", sessionId=session)["changedFiles"] == ["late"]
    assert client.seen("tool.finished", title="Merge late")


def test_a_child_is_told_when_its_work_is_undone_with_its_parents(world, model):
    model.on("job", write("a", "x"), "ok")
    model.on("again", "ok")
    world.use(task("job"), mode="edit")
    undo(world, world.result["sessionId"])
    world.cli("run", "--session", world.result["children"][0]["sessionId"], "again")
    assert "The user has undone the changes to: a" in model.requests[-1].raw
