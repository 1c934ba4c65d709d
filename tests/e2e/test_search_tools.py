import os

import pytest
from support.model import call


@pytest.mark.parametrize("closed", [".env", "deploy/server.pem", "private/notes.txt", "private/deep/a: b.txt"])
def test_searches_never_show_what_read_refuses(world, closed):
    world.settings('permission: {read: {"private/*": deny}}')
    world.write(closed, "token hunter2\n")
    world.write("open.txt", "token none\n")
    folder, name = os.path.split(closed)
    read, *searches = world.use(
        call("read", path=closed),
        call("grep", pattern="token"),
        call("grep", pattern="token", glob=name),
        call("grep", pattern="token", path=folder or "."),
        call("glob", pattern="**/*"),
        call("list", path=folder or "."),
    )
    assert read.startswith("Denied")
    assert searches[0] == "open.txt:1:token none\n" and searches[3] == "open.txt\n"
    assert not any("hunter2" in result or name in result for result in searches)
    assert "hunter2" not in world.use(call("grep", pattern="token", path=closed))[0]


@pytest.mark.parametrize(
    "content", [b"hunter2\n" * 300, b"hunter2\n" + b"padding\n" * 20_000 + b"\0"], ids=["text", "binary later on"]
)
def test_a_right_guess_at_a_secret_looks_like_a_wrong_one(world, content):
    world.write(".env", content)
    world.write("z", "visible\n")
    for more in ({}, {"offset": 5}):
        right, wrong = world.use(*[call("grep", pattern=f"visible|{guess}", **more) for guess in ("hunter2", "nope")])
        assert right == wrong


def test_a_link_shows_nothing_of_what_it_leads_to(world):
    world.write(".env", "token=[hunter2\n")
    world.write(world.home / "outside/file", "token outside\n")
    for name, target in {"alias": ".env", ".ignore": ".env", "folder": world.home / "outside"}.items():
        (world.workspace / name).symlink_to(target)
    everywhere, alias, folder, broken = world.use(
        call("grep", pattern="token"),
        call("grep", pattern="token", path="alias"),
        call("grep", pattern="token", path="folder"),
        call("grep", pattern="("),
    )
    assert everywhere == "[No matches.]" and alias.startswith("Denied") and folder.startswith("Denied")
    assert "hunter2" not in broken


def test_a_secret_that_was_named_and_approved_is_searched(world, model):
    world.write(".env", "token hunter2\n")
    model.on("search", call("grep", pattern="token", path=".env"), "done")
    client, _ = world.start("search")
    client.call("approval/respond", approvalId=client.wait_for("approval.requested")["approvalId"], decision="allow")
    assert client.wait_for("tool.finished")["output"] == ".env:1:token hunter2\n"


def test_list_says_that_it_left_something_out(world):
    world.write(".env", "")
    world.write("a", "")
    assert world.use(call("list")) == ["[Entries that you may not read are left out.]\na\n"]


def test_grep_copes_with_binary_special_and_odd_files(world):
    world.write("a.bin", b"needle\0")
    world.write("b.late", b"needle\n" + b"padding\n" * 20_000 + b"\0")
    world.write("c\nd", "needle\n")
    world.write("e.utf16", "needle 中\n".encode("utf-16"))
    world.write("f.long", "needle" + "x" * 1_000_000)
    os.mkfifo(world.workspace / "pipe")
    notice = ": [The file is binary, and matches. No more of it is shown.]\n"
    everywhere, binary, pipe = world.use(*[call("grep", pattern="needle", path=at) for at in (".", "a.bin", "pipe")])
    assert everywhere.startswith(f"b.late:1:needle\nb.late{notice}c\nd:1:needle\ne.utf16:1:needle 中\nf.long:1:needlex")
    assert len(everywhere) < 1000 and binary == f"a.bin{notice}" and pipe.startswith("Error: ")


def test_a_gitignore_above_the_repository_hides_nothing(world):
    world.write(world.root / ".gitignore", "*.txt\n")
    world.commit(**{"a.txt": "needle\n", "b.md": "needle\n"})
    assert world.use(call("grep", pattern="needle")) == ["a.txt:1:needle\nb.md:1:needle\n"]


def test_a_folder_in_which_all_is_ignored_is_searched_when_it_is_named(world):
    world.commit(**{".venv/.gitignore": "*\n", ".venv/lib/a.py": "needle\n", ".venv/.env": "needle\n", "b": ""})
    assert world.use(
        call("grep", pattern="needle"),
        call("grep", pattern="needle", path=".venv"),
        call("glob", pattern="*", path=".venv/lib"),
    ) == ["[No matches.]", ".venv/lib/a.py:1:needle\n", ".venv/lib/a.py\n"]


@pytest.mark.parametrize("pattern", [r"\r$", r"\x0D", "\r"])
def test_grep_finds_windows_line_ends(world, pattern):
    world.write("unix", "a\n")
    world.write("windows", "a\r\n")
    assert world.use(call("grep", pattern=pattern)) == ["windows:1:a\n"]
