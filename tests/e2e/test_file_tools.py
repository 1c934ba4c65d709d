import os
import re

from support.model import call


def test_read_numbers_lines_however_the_file_was_saved(world):
    world.write("plain", "one\n二\n")
    world.write("windows", "\ufeffone\r\n二")
    world.write("latin", b"caf\xe9\n")
    world.write("empty", "")
    results = world.use(*[call("read", path=name) for name in ("plain", "windows", "latin", "empty")])
    assert results == ["1\tone\n2\t二\n", "1\tone\n2\t二\n", "1\tcaf\ufffd\n", "[The file is empty.]"]


def test_read_refuses_what_is_not_text(world):
    world.write("binary", b"\x7fELF\0\0")
    os.mkfifo(world.workspace / "pipe")
    binary, pipe = world.use(call("read", path="binary"), call("read", path="pipe"))
    assert "binary" in binary and "pipe or a device" in pipe


def test_following_what_read_says_gives_the_whole_file(world, model):
    lines = [f"line {number} " + "x" * (number % 70) for number in range(3000)]
    lines[1500] = "长" * 30_000
    world.write("big", "\n".join(lines) + "\n")

    def read_on(request):
        hint = re.search(r"read with offset (\d+)(?: and column (\d+))?\.]$", request.results[-1])
        return call("read", path="big", offset=int(hint[1]), column=int(hint[2] or 1)) if hint else "done"

    model.on("read it", call("read", path="big"), read_on)
    world.run("read it")

    got = [""] * len(lines)
    for page in model.requests[-1].results:
        assert len(page.encode()) < 33_000
        for number, text in re.findall(r"^(\d+)\t(.*)$", page, re.M):
            got[int(number) - 1] += text
    assert got == lines


def test_read_takes_a_range(world):
    world.write("a", "1\n2\n3\n4\n")
    middle, last, past = world.use(*[call("read", path="a", offset=offset, limit=2) for offset in (2, 3, 5)])
    assert middle == "2\t2\n3\t3\n[The file goes on. For the rest, read with offset 4.]"
    assert last == "3\t3\n4\t4\n"
    assert "ends at line 4" in past


def test_the_calls_of_one_reply_take_effect_in_order(world):
    results = world.use(
        call("write", path="deep/er/a", content="one two two\n"),
        call("read", path="deep/er/a"),
        call("edit", path="deep/er/a", old="two", new="2"),
        call("edit", path="deep/er/a", old="three", new="3"),
        call("edit", path="deep/er/a", old="two", new="2", all=True),
        call("read", path="deep/er/a"),
        mode="edit",
    )
    assert results[:2] == ["Created deep/er/a.", "1\tone two two\n"]
    assert "more than once" in results[2] and "not in the file" in results[3]
    assert results[5] == "1\tone 2 2\n"
    assert os.listdir(world.workspace / "deep/er") == ["a"]


def test_changes_keep_what_they_were_not_asked_to_change(world):
    windows = world.write("windows", "\ufeffone\r\ntwo\r\n")
    latin = world.write("latin", b"caf\xe9 old\n")
    latin.chmod(0o751)
    (world.workspace / "link").symlink_to("latin")

    world.use(
        call("edit", path="windows", old="one\ntwo", new="one\n1.5\ntwo"),
        call("edit", path="link", old="old", new="new"),
        mode="edit",
    )
    assert windows.read_bytes() == "\ufeffone\r\n1.5\r\ntwo\r\n".encode()
    assert (latin.read_bytes(), latin.stat().st_mode & 0o777) == (b"caf\xe9 new\n", 0o751)
    assert (world.workspace / "link").is_symlink()
    assert world.result["changedFiles"] == ["latin", "windows"]

    world.use(call("write", path="windows", content="a\nb\n"), mode="edit")
    assert windows.read_bytes() == "\ufeffa\r\nb\r\n".encode()


def test_a_write_that_would_lose_a_change_is_refused_and_names_who_made_it(world, model):
    file = world.write("a", "first\n")
    rewrite = call("write", path="a", content="mine\n")
    model.on("root", call("read", path="a"), call("task", description="Tidy", prompt="tidy"), rewrite, "done")
    model.on("tidy", call("edit", path="a", old="first", new="tidied"), "ok")
    model.on("later", rewrite, call("read", path="a"), rewrite, "done")

    session = world.run("root", mode="edit")["sessionId"]
    assert 'changed by the agent general ("Tidy")' in model.requests[-1].results[-1]
    assert file.read_text() == "tidied\n"

    world.cli("stop")
    file.write_text("the user's own\n")
    world.cli("run", "--session", session, "later")
    refused, _, written = model.requests[-1].results
    assert "changed by the user or a command" in refused and written == "Changed a."
