import re

import pytest
from support.model import Call, call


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


def test_a_question_waits_for_its_answer(world, model):
    model.on("ask", call("question", question="Which?", options=["a", "b"]), "ok")
    client, session = world.start("ask")
    question = client.wait_for("question.asked", question="Which?", options=["a", "b"], agentPath=["main"])
    client.call("question/respond", questionId=question["questionId"], answer="neither")
    client.call("session/wait", sessionId=session)
    assert model.requests[-1].results == ["The user answered: neither"]


def test_a_question_with_no_one_there_does_not_wait(world):
    assert "No answer was given" in world.use(call("question", question="Which?"))[0]
