import base64
import ctypes
import os
import re
import struct
import zlib

import pytest
from support.model import call, task


def test_read_numbers_lines_however_the_file_was_saved(world):
    world.write("plain", "one\n二\n")
    world.write("windows", "\ufeffone\r\n二")
    world.write("latin", b"caf\xe9\n")
    world.write("wide", "\ufeffone\r\n二".encode("utf-16-be"))
    world.write("empty", "")
    results = world.use(*[call("read", path=name) for name in ("plain", "windows", "wide", "latin", "empty")])
    assert results[:3] == ["1\tone\n2\t二\n"] * 3
    assert results[3].startswith("1\tcaf\ufffd\n[The file is not UTF-8") and results[4] == "[The file is empty.]"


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


def test_bytes_that_cannot_be_shown_do_not_swell_a_page(world):
    world.write("a", ("中文" * 20 + "\n").encode("gbk") * 1000)
    [page] = world.use(call("read", path="a"))
    assert len(page.encode()) < 33_000 and "The file goes on" in page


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


def between(action, then):
    """A reply that the model gives once `action` has been done."""

    def reply(_):
        action()
        return then

    return reply


def test_a_write_is_not_stale_if_nothing_would_be_lost(world, model):
    files = {name: world.write(name, "first\n") for name in ("touched", "resaved", "agreed", "removed", "edited")}

    def meanwhile():
        os.utime(files["touched"], (1, 1))
        world.write("draft", "first\n").rename(files["resaved"])
        files["agreed"].write_text("mine\n")
        files["removed"].unlink()
        files["edited"].write_text("first\ntheirs\n")

    changes = [call("write", path=name, content="mine\n") for name in files]
    changes.insert(-1, call("edit", path="edited", old="first", new="mine"))
    model.on("go", [call("read", path=name) for name in files], between(meanwhile, changes), "done")
    world.run("go", mode="edit")
    assert [file.read_text() for file in files.values()] == ["mine\n"] * 4 + ["mine\ntheirs\n"]
    assert [result.startswith("Error") for result in model.requests[-1].results[5:]] == [False] * 5 + [True]


def test_a_change_that_keeps_the_size_and_the_time_is_still_seen(world, model):
    file = world.write("a", "first\n")
    before = file.stat()

    def meanwhile():
        file.write_text("other\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    model.on("go", call("read", path="a"), between(meanwhile, call("write", path="a", content="mine\n")), "done")
    world.run("go", mode="edit")
    assert file.read_text() == "other\n"


def test_many_agents_edit_one_file_at_once_and_no_edit_is_lost(world, model):
    file = world.write("a", "".join(f"<{number}>\n" for number in range(30)))
    for number in range(30):
        model.on(f"part {number}.", call("edit", path="a", old=f"<{number}>", new=f"[{number}]"), "ok")
    world.use(*[task(f"part {number}.") for number in range(30)], mode="edit")
    assert file.read_text() == "".join(f"[{number}]\n" for number in range(30))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_edited_and_shown_as_text(world, model, encoding):
    file = world.write("a", "\ufeffone\r\n二\r\n".encode(encoding))
    model.on("go", call("edit", path="a", old="二", new="二\n😀"), "done")
    client, _ = world.start("go", mode="edit")
    assert "\n+😀\r\n" in client.wait_for("tool.finished")["diff"]
    assert file.read_bytes() == "\ufeffone\r\n二\r\n😀\r\n".encode(encoding)
    world.use(call("write", path="a", content="三\n"), mode="edit")
    assert file.read_bytes() == "\ufeff三\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "words"), [("latin-1", "café"), ("gb18030", "中文丂😀"), ("shift_jis", "表示ア"), ("big5", "許功蓋")]
)
def test_other_encodings_keep_every_byte_or_the_change_is_refused(world, encoding, words):
    file = world.write("a", f"# {words}\nold \\ @\n".encode(encoding))
    [shown] = world.use(call("read", path="a"))
    comment = shown.split("\n")[0].removeprefix("1\t")
    *_, foreign, whole = world.use(
        call("edit", path="a", old=f"{comment}\nold", new=f"{comment}\nnew"),
        call("edit", path="a", old="\\", new="/", all=True),
        call("edit", path="a", old="@", new="at", all=True),
        call("edit", path="a", old="new", new=words),
        call("write", path="a", content=f"{comment}\nrewritten\n"),
        mode="edit",
    )
    assert file.read_bytes() == f"# {words}\nnew / at\n".encode(encoding)
    assert "only ASCII" in foreign and "bytes that you were not shown" in whole


def test_a_file_keeps_its_owner_attributes_and_hard_links(world):
    file, twin = world.write("a", "old\n"), world.write("b", "old and longer\n")
    os.link(twin, world.workspace / "twin")
    try:
        os.setxattr(file, "user.note", b"kept\0")
    except OSError:
        pytest.skip("the temporary folder has no extended attributes")
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    file.chmod(0o2750)
    before = file.stat()

    with file.open() as reader:
        world.use(*[call("write", path=name, content="new\n") for name in "ab"], mode="edit")
        assert reader.read() == "old\n", "one who has the file open never sees a part of each version"
    after = file.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert os.getxattr(file, "user.note") == b"kept\0"
    assert {each.name: each.read_text() for each in world.workspace.iterdir()} == dict.fromkeys(
        ["a", "b", "twin"], "new\n"
    )


def test_a_half_written_file_has_no_name_for_a_kill_to_leave_behind(world):
    world.write("old", "old")
    libc, written_to = ctypes.CDLL(None), 0x2  # IN_MODIFY
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb") as watch:
        assert libc.inotify_add_watch(watch.fileno(), bytes(world.workspace), written_to) > 0
        world.use(*[call("write", path=name, content="new") for name in ("old", "fresh")], mode="edit")
        events = watch.read()
    names = []
    while events:
        end = 16 + struct.unpack_from("I", events, 12)[0]
        names.append(events[16:end])
        events = events[end:]
    assert names and all(name.startswith(b"#") for name in names), "the kernel calls a nameless file #INODE"


def test_what_cannot_be_changed_is_left_alone_and_says_why(world):
    world.write("locked", "old").chmod(0o444)
    world.write("binary", b"old\0")
    os.truncate(world.write("huge", "old\n" * 5000), 1 << 32)
    os.mkfifo(world.workspace / "pipe")
    (world.workspace / "folder").mkdir()
    reasons = {"locked": "read-only", "binary": "binary", "huge": "limit", "pipe": "pipe", "folder": "folder"}
    *edits, under_file, start = world.use(
        *[call("edit", path=name, old="old", new="new") for name in reasons],
        call("write", path="locked/a", content="new"),
        call("read", path="huge", limit=1),
        mode="edit",
    )
    for result, reason in zip(edits, reasons.values(), strict=True):
        assert result.startswith("Error: ") and reason in result
    assert "Not a directory" in under_file and start.startswith("1\told\n") and world.result["changedFiles"] == []


@pytest.mark.parametrize("swapped", ["folder", "folder/a"])
@pytest.mark.parametrize(
    "step",
    [
        call("read", path="folder/a"),
        call("grep", pattern="text", path="folder/a"),
        call("write", path="folder/a", content="new"),
        call("edit", path="folder/a", old="text", new="new"),
    ],
    ids=lambda step: step.tool,
)
def test_a_link_put_in_after_the_decision_redirects_nothing(world, model, step, swapped):
    world.settings("permission: {read: ask, grep: ask}")
    world.write("folder/a", "text\n")
    elsewhere = world.write(world.home / "folder/a", "text\n")
    model.on("go", step, "done")
    client, _ = world.start("go")
    approval = client.wait_for("approval.requested")
    (world.workspace / swapped).rename(world.workspace / "moved")
    (world.workspace / swapped).symlink_to(world.home / swapped)
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    assert "has become a link" in client.wait_for("tool.finished")["output"]
    assert elsewhere.read_text() == "text\n"


def test_a_miss_quotes_the_nearest_lines_only_of_a_file_that_may_be_read(world):
    world.settings('permission: {read: {"closed": deny}}')
    for name in ("open", "closed", ".env"):
        world.write(name, "first\n\tpassword = hunter2\n")
    misses = [call("edit", path=name, old="password = hunter3", new="") for name in ("open", "closed", ".env")]
    for mode in ("ask", "edit"):
        quoted, *closed = world.use(*misses, mode=mode)
        assert quoted.endswith("\n2\t\tpassword = hunter2") and not any("hunter2" in result for result in closed)


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("png", png(3, 2)),
        ("gif", b"GIF89a\3\0\2\0\0\0\0;"),
        ("jpeg", b"\xff\xd8\xff\xe0\0\4ab\xff\xc2\0\x0b\x08\0\2\0\3\1"),
        ("webp", b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\2\0\0\1\0\0"),
        ("webp", b"RIFF\x12\0\0\0WEBPVP8L\5\0\0\0\x2f\2\x40\0\0\0"),
        ("webp", b"RIFF\x16\0\0\0WEBPVP8 \x0a\0\0\0\0\0\0\x9d\1\x2a\3\0\2\0"),
    ],
    ids=["png", "gif", "jpeg", "extended webp", "lossless webp", "lossy webp"],
)
def test_read_gives_an_image_whatever_its_name(world, model, kind, content):
    world.write("picture", content)
    model.on("", "done")
    model.on("look", call("read", path="picture"), "done")
    finished = world.start("look")[0].wait_for("tool.finished")
    assert finished["output"] == f"[An image: image/{kind}, 3 by 2 pixels.]"
    assert finished["image"] == {"mediaType": f"image/{kind}", "data": base64.b64encode(content).decode()}


def test_an_image_that_a_provider_would_refuse_is_not_sent(world):
    files = {"wide": png(8001, 1), "heavy": png(1, 1) + bytes(3 << 20), "cut": png(1, 1)[:18], "text": "GIF89a is old"}
    for name, content in files.items():
        world.write(name, content)
    wide, heavy, cut, text = world.use(*[call("read", path=name) for name in files])
    assert "8001 by 1" in wide and "over 3 MiB" in heavy and "damaged" in cut and text == "1\tGIF89a is old\n"
