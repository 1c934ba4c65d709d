"""What the daemon does for editors: completion, unsaved files, and whole texts to compare."""

import pytest
from support.model import call, task

UNSAVED = "unsaved changes"


def complete(world, text):
    reply = world.connect().call("prompt/complete", workspace=str(world.workspace), text=text)
    return reply["typed"], [item["text"] for item in reply["items"]]


@pytest.mark.parametrize(
    ("text", "typed", "first"),
    [
        ("@expl", "@expl", "@explore"),
        ("First this.\n@Code-R", "@Code-R", "@code-reviewer"),
        ("请＠expl", "＠expl", "@explore"),
        ("@reviewer", "@reviewer", "@code-reviewer"),
        ("/ti", "/ti", "/tidy"),
        ("Explain #ma", "#ma", "#src/main.py"),
        ("看#file:src/m", "#file:src/m", "#src/main.py"),
        ("(#smpy", "#smpy", "#src/main.py"),
        ("#types/@no", "#types/@no", "#types/@node.ts"),
    ],
)
def test_completion(world, text, typed, first):
    world.write(".subagentd/prompts/tidy.prompt.md", "Tidy up.")
    for path in ("src/main.py", "src/deep/format_main.py", "types/@node.ts"):
        world.write(path, "")
    found = complete(world, text)
    assert (found[0], found[1][0]) == (typed, first)


@pytest.mark.parametrize("text", ["", "plain", "@explore ", "me@expl", "see /ti", "issue#ma", "#ignored", "#two"])
def test_nothing_is_offered_that_would_not_work(world, text):
    world.write(".subagentd/prompts/tidy.prompt.md", "Tidy up.")
    world.write(".ignore", "ignored\n")
    for path in ("main.py", "ignored", "two words"):
        world.write(path, "")
    assert complete(world, text)[1] == []


def test_only_agents_that_can_be_addressed_are_offered_and_at_most_fifty_files(world):
    world.agent("hidden", user_invocable=False)
    for number in range(60):
        world.write(f"f{number}", "")
    assert not {"@hidden", "@main"} & set(complete(world, "@")[1])
    assert len(complete(world, "#")[1]) == 50


@pytest.fixture
def editor(world):
    """It has a.txt open through a link to the workspace."""
    world.write("a.txt", "saved\n")
    (world.root / "link").symlink_to(world.workspace)
    client = world.connect()
    client.call("editor/unsaved", paths=[str(world.root / "link/a.txt")])
    return client


@pytest.mark.parametrize("mode", ["ask", "auto"])
def test_an_unsaved_file_is_not_written_nor_asked_about(world, editor, mode):
    calls = call("edit", path="a.txt", old="saved", new="x"), call("write", path="./a.txt", content="x")
    assert all(UNSAVED in told for told in world.use(*calls, mode=mode))
    assert (world.workspace / "a.txt").read_text() == "saved\n" and world.result["denied"] == []


@pytest.mark.parametrize("command", ["echo x > a.txt", "sed -i s/saved/x/ a.txt", "rm a.txt", "mv a.txt b.txt"])
def test_nor_does_a_command_change_it(world, editor, command):
    assert UNSAVED in world.use(call("bash", command=command), mode="auto")[0]
    assert (world.workspace / "a.txt").read_text() == "saved\n"


def test_a_model_that_sees_it_is_told(world, model, editor):
    assert UNSAVED in world.use(call("read", path="a.txt"))[0]
    model.on("Explain", "ok")
    world.run("Explain #a.txt")
    assert UNSAVED in model.to("Explain")[0].prompt


@pytest.mark.parametrize("ending", ["saved", "closed"])
def test_it_is_free_again_once_saved_or_the_editor_has_gone(world, editor, ending):
    if ending == "saved":
        editor.call("editor/unsaved", paths=[])
    else:
        editor.notify("exit")
        assert editor.read() is None
    world.use(call("write", path="a.txt", content="new\n"), mode="edit")
    assert (world.workspace / "a.txt").read_text() == "new\n"


def test_typing_while_an_approval_waits_voids_it(world, model):
    file = world.write("a.txt", "saved\n")
    model.on("go", call("write", path="a.txt", content="new\n"), "done")
    client, session = world.start("go")
    approval = client.wait_for("approval.requested")
    client.call("editor/unsaved", paths=[str(file)])
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    client.call("session/wait", sessionId=session)
    assert file.read_text() == "saved\n" and UNSAVED in model.to("go")[-1].results[0]


def test_undo_and_merges_leave_it_alone(world, model):
    world.commit(**{"a.txt": "old\n"})
    world.use(call("write", path="a.txt", content="new\n"), mode="edit")
    client = world.connect()
    client.call("editor/unsaved", paths=[str(world.workspace / "a.txt")])
    assert client.call("session/undo", sessionId=world.result["sessionId"]) == {"reverted": [], "conflicts": ["a.txt"]}

    model.on("apart", call("write", path="a.txt", content="merged\n"), "done")
    world.use(task("apart", isolation="worktree"), mode="edit")
    assert world.result["children"][0]["unmerged"]["paths"] == ["a.txt"]
    assert (world.workspace / "a.txt").read_text() == "new\n"


def test_bad_lists_of_unsaved_files_are_refused(world):
    client = world.connect()
    assert "absolute" in client.error("editor/unsaved", paths=["a.txt"]).message
    assert client.error("editor/unsaved", paths=[f"/{number}" for number in range(1001)]).code == 1002


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_sides_of_an_approval_and_of_a_change(world, model, encoding):
    before = "".join(f"line {number} 行\r\n" for number in range(50))
    file = world.write("a.txt", before.encode(encoding))
    model.on("go", call("edit", path="a.txt", old="line 25", new="LINE"), "done")
    client, session = world.start("go")
    asked = {"approvalId": client.wait_for("approval.requested")["approvalId"]}
    sides = {"path": str(file), "before": before, "after": before.replace("line 25", "LINE")}

    assert client.call("approval/preview", **asked) == sides
    client.call("approval/respond", decision="allow", **asked)
    client.call("session/wait", sessionId=session)
    assert client.error("approval/preview", **asked).code == 1001
    for path in ("a.txt", str(file)):
        assert client.call("session/compare", sessionId=session, path=path) == sides
    assert client.error("session/compare", sessionId=session, path="/etc/passwd").code == 1001


def test_a_new_agent_can_be_checked_without_being_written(world):
    client = world.connect()
    form = {"workspace": str(world.workspace), "description": "d", "prompt": "p", "checkOnly": True}
    assert client.call("agent/create", name="fine", **form)["path"].endswith("/fine.md")
    assert "not-fine" in client.error("agent/create", name="Not Fine", **form).message
    assert not (world.workspace / ".subagentd").exists()
