import os
import re

import pytest
from support.model import Call, call
from support.world import has_exited


@pytest.fixture
def bash(world):
    world.settings("permission: {bash: allow}")
    return lambda command, **more: world.use(call("bash", command=command, **more))[0]


def test_bad_calls_get_errors_that_say_what_to_do(world):
    expected = [
        (Call("read", '{"path": "a.t'), "Invalid JSON"),
        (Call("read", ""), '"path" is missing'),
        (Call("read", "[1]"), "must be an object"),
        (call("read", file_path="a"), '"file_path" is not a known field. Choose from: path, offset'),
        (call("read", path="a", limit="ten"), '"limit" must be a number, not a string'),
        (call("read", path="a", limit=0), "1 or more"),
        (call("read", path="a\0b"), "NUL"),
        (call("read", path="missing"), "No such file"),
        (call("read", path="."), "is a folder"),
        (call("Read", path="a"), 'Did you mean "read"?'),
        (call("no such.tool"), "Choose from: read, write"),
        (call(""), "There is no tool"),
        (call("grep", pattern="("), "unclosed group"),
        (call("grep", pattern="x", path="nowhere"), "no file or folder nowhere"),
        (call("glob", pattern="/etc/*"), "must be relative"),
        (call("bash", command="true", timeout_seconds=0), "from 1 to 3600"),
        (call("todo", items=[{"text": "a", "status": "done"}]), "pending, in_progress, completed"),
        (call("edit", path="missing", old="a", new="b"), "use write"),
    ]
    for result, (_, cure) in zip(world.use(*[bad for bad, _ in expected]), expected, strict=True):
        assert result.startswith("Error: ") and cure in result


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


def test_glob_grep_and_list_find_things_and_skip_what_git_ignores(world):
    for path in ("src/a.c", "src/deep/b.h", "build/c.c", ".hidden/d.c", ".git/e.c", "-n.txt"):
        world.write(path, "int -needle;\r\n")
    world.write(".gitignore", "build/\n")
    assert world.use(
        call("glob", pattern="*.c"),
        call("glob", pattern="src/**/*.{c,h}"),
        call("glob", pattern="**/*", path="src/deep"),
        call("glob", pattern="*.py"),
        call("grep", pattern="-needle;$", glob="*.{h,txt}"),
        call("grep", pattern="(?i)NEEDLE", path="src/a.c"),
        call("grep", pattern="haystack"),
        call("list", path="src"),
    ) == [
        ".hidden/d.c\nsrc/a.c\n",
        "src/a.c\nsrc/deep/b.h\n",
        "src/deep/b.h\n",
        "[No file matches.]",
        "-n.txt:1:int -needle;\nsrc/deep/b.h:1:int -needle;\n",
        "src/a.c:1:int -needle;\n",
        "[No matches.]",
        "a.c\ndeep/\n",
    ]


@pytest.mark.parametrize(
    ("tool", "arguments"), [("glob", {"pattern": "*"}), ("grep", {"pattern": "text"}), ("list", {})]
)
def test_following_the_offsets_gives_each_result_once(world, model, tool, arguments):
    names = [f"file{number:04}" for number in range(1100)]
    for name in names:
        world.write(name, "text\n")

    def next_page(request):
        hint = re.search(r"offset (\d+)\.]$", request.results[-1])
        return call(tool, offset=int(hint[1]), **arguments) if hint else "done"

    model.on("search", call(tool, **arguments), next_page)
    world.run("search")
    pages = model.requests[-1].results
    assert len(pages) >= 3 and re.findall(r"file\d+", "".join(pages)) == names


def test_bash_reports_output_and_how_it_ended(world, bash):
    assert bash("pwd; echo err >&2; cat") == f"{world.workspace}\nerr\n"
    assert bash("true") == "[Exit code 0, no output.]"
    assert bash("printf oops; exit 3") == "oops\n[Exit code 3.]"
    assert bash("kill -9 $$") == "[Killed by signal 9.]"
    assert bash("yes | head -1; ls /proc/self/fd") == "y\n0\n1\n2\n3\n"
    assert bash("echo begun; sleep 97", timeout_seconds=1).startswith("begun\n[Timed out after 1 s.")


@pytest.mark.parametrize("command", ["sleep 97", "timeout 97 sleep 97", "nohup sleep 97 >/dev/null 2>&1"])
def test_what_a_command_leaves_running_ends_with_it(bash, command):
    assert has_exited(int(bash(f"{command} & echo $!")), patience=10)


def test_long_output_keeps_its_ends_and_the_rest_can_be_read(world, model):
    world.settings("permission: {bash: allow}")

    def read_the_middle(request):
        return call("read", path=re.search(r"All of it is in (\S+),", request.results[0])[1], offset=50_000, limit=1)

    model.on("count", call("bash", command="seq 100000"), read_the_middle, "done")
    world.run("count")
    output, middle = model.requests[-1].results
    assert len(output) < 33_500 and output.startswith("1\n2\n") and output.endswith("99999\n100000\n")
    assert middle.startswith("50000\t50000\n")


def test_a_question_waits_for_its_answer(world, model):
    model.on("ask", call("question", question="Which?", options=["a", "b"]), "ok")
    client, session = world.start("ask")
    question = client.wait_for("question.asked", question="Which?", options=["a", "b"], agentPath=["main"])
    client.call("question/respond", questionId=question["questionId"], answer="neither")
    client.call("session/wait", sessionId=session)
    assert model.requests[-1].results == ["The user answered: neither"]


def test_a_question_with_no_one_there_does_not_wait(world):
    assert "No answer was given" in world.use(call("question", question="Which?"))[0]
