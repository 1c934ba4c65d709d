import json
import signal
import subprocess
import sys
import unicodedata

import pytest
from support import schema
from support.model import HANG, PATIENCE, Stream, call, chunk, task
from support.terminal import Terminal
from support.world import BINARY


def test_in_a_pipe_the_answer_is_on_stdout_and_plain_progress_on_stderr(world, model):
    model.on("root", task("look around", "explore"), "The answer.")
    model.on("look around", call("list"), "ok")
    ran = world.cli("run", "root")
    assert (ran.returncode, ran.stdout) == (0, "The answer.\n")
    assert "[explore 1] started: look around\n[explore 1] List .\n[explore 1] completed in" in ran.stderr
    assert "\x1b" not in ran.stderr


def test_json_prints_the_result_alone(world, model):
    model.on("go", "ok")
    result = json.loads(world.cli("run", "--json", "go").stdout)
    schema.validator("result", "session/run").validate(result)


@pytest.mark.parametrize(
    ("arguments", "prompt"),
    [
        (["[a, b]"], "[a, b]"),
        ([], "piped\n"),
        (["-"], "piped\n"),
        (["review", "this", "-"], "review this \n\npiped\n\n"),
    ],
)
def test_the_prompt_may_come_on_stdin(world, model, arguments, prompt):
    model.on("", "ok")
    assert world.cli("run", *arguments, input="piped\n").stdout == "ok\n"
    assert model.requests[0].prompt == prompt


def test_exit_codes(world, model):
    model.on("denied", call("bash", command="touch made"), "Could not.")
    model.on("cut", Stream([chunk("length", content="Half")]))
    cases = [
        (["run", "denied"], 3),
        (["run", "--mode", "read-only", "denied"], 0),
        (["run", "cut"], 1),
        (["run", "--workspace", "nowhere", "x"], 1),
        (["run", "--session", "ses_x", "x"], 1),
        (["run"], 2),
        (["run", "--mode", "yolo", "x"], 2),
        (["rnu"], 2),
        ([], 2),
        (["rpc", "session/list", "{"], 2),
        (["rpc", "nope"], 1),
        (["--help"], 0),
    ]
    assert [(arguments, world.cli(*arguments).returncode) for arguments, _ in cases] == cases


def test_ctrl_c_cancels_the_turn(world, model):
    model.on("slow", Stream([HANG]))
    run = world.spawn("run", "--json", "slow")
    model.wait_for("slow")
    run.send_signal(signal.SIGINT)
    assert json.loads(run.communicate(timeout=PATIENCE)[0])["status"] == "cancelled"
    assert run.returncode == 1


def test_sessions_lists_this_workspace(world, model):
    model.on("", "ok")
    session = world.run("Fix the \x1b[31m parser\nplease")["sessionId"]
    world.cli("run", "--workspace", world.home, "elsewhere")
    _, row = world.cli("sessions").stdout.splitlines()
    assert row.split()[:3] == [session, "completed", "main"] and row.endswith("Fix the \\u001b[31m parser…")
    assert "elsewhere" in world.cli("sessions", "--all").stdout


def test_a_terminal_shows_the_tree_and_asks_with_the_agents_path(world, model):
    model.on("root", [task("write it", "general"), task("look", "explore")], "Finished.")
    model.on("write it", call("write", path="a.txt", content="hello\n"), call("bash", command="rm a.txt"), "ok")
    model.on("look", "ok")
    terminal = Terminal(world, "run", "root")

    terminal.expect("main › general asks: Write a.txt")
    terminal.expect("│ +hello")
    terminal.expect("Allow?")
    terminal.type("\n")
    terminal.expect("Allow?")
    terminal.type("y\n")
    terminal.expect("│ rm a.txt")
    terminal.expect("Allow?")
    terminal.type("n keep it\n")

    assert terminal.finish() == 0
    assert (world.workspace / "a.txt").read_text() == "hello\n"
    assert "keep it" in model.to("write it")[-1].results[1]
    frame = terminal.last_frame()
    marks = [line.split("  completed")[0] for line in frame if "  completed" in line]
    assert marks == ["✓ main", "├ ✓ general: write it", "└ ✓ explore: look"]
    assert frame[-1] == "Finished."


def test_the_terminal_is_asked_even_when_the_prompt_is_piped(world, model):
    model.on("go", call("question", question="Which?", options=["red", "blue"]), "ok")
    terminal = Terminal(world, "run", stdin=subprocess.PIPE)
    terminal.process.stdin.write("go")
    terminal.process.stdin.close()
    terminal.expect("your own answer >")
    terminal.type("2\n")
    assert terminal.finish() == 0
    assert model.requests[-1].results == ["The user answered: blue"]


def test_an_approval_answered_elsewhere_leaves_the_terminal(world, model):
    model.on("go", call("bash", command="touch made"), "ok")
    terminal = Terminal(world, "run", "go")
    terminal.expect("Allow?")
    client = world.connect()
    (approval,) = client.call("approval/list")["approvals"]
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    terminal.expect("(answered elsewhere)")
    assert terminal.finish() == 0


def test_a_models_text_cannot_drive_the_terminal(world, model):
    trap = "\x1b]0;title\x07\x9b31m\u202e\r"
    model.on("go", [call("task", description=trap, prompt="child"), call("bash", command=f"touch {trap}x")], trap)
    model.on("child", trap)
    terminal = Terminal(world, "run", "go")
    terminal.expect("Allow?")
    terminal.type("y\n")
    assert terminal.finish() == 0
    shown = terminal.bytes.decode()
    assert "\\u001b]0;title" in shown
    assert not any(control in shown for control in ("\x1b]", "\x07", "\x9b", "\u202e"))


def test_a_large_tree_fits_the_screen(world, model):
    model.on("root", [task("子任务" * 20)] * 40, "ok")
    model.on("子任务", "ok")
    terminal = Terminal(world, "run", "root", rows=10, columns=40)
    assert terminal.finish() == 0
    tree = [line for line in terminal.last_frame() if "✓" in line or "more" in line]
    assert len(tree) == 9 and tree[-1] == "  and 33 more"
    assert all(sum(1 + (unicodedata.east_asian_width(each) == "W") for each in line) < 40 for line in tree)


def test_the_offline_tour_reports_what_the_real_tools_found(world):
    toured = world.cli(schema.CHECKOUT / "scripts/tour.py", BINARY, binary=sys.executable)
    assert toured.returncode == 0 and "it is a script" in toured.stderr and "[explore 3] completed" in toured.stderr
    assert f"engine {len(list(schema.CHECKOUT.glob('daemon/engine/**/*.cpp')))}," in toured.stdout
    assert "run, create, prompt" in toured.stdout and "code-reviewer" in toured.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("rnu hello", 'no command "rnu". Did you mean "run"?'),
        ("agents lst", 'Did you mean "list"?'),
        ("agents", "agents needs a command: list"),
        ("run --modle a hello", 'no option "--modle". Did you mean "--model"?'),
        ("sessions delet", 'no session "delet"'),
    ],
)
def test_a_typo_is_named(world, words, said):
    done = world.cli(*words.split())
    assert done.returncode != 0 and said in done.stderr


def test_what_commands_changed_is_named_and_so_is_a_session_that_changed_nothing(world, model):
    model.on("remove", call("bash", command="rm -f a.txt"), "done")
    model.on("hello", "Hi.")
    assert "no git repository" in world.cli("run", "--mode", "auto", "remove").stderr
    world.commit(**{"a.txt": "a"})
    assert "changed by commands or by you: a.txt" in world.cli("run", "--mode", "auto", "remove").stderr
    assert "only with --path: a.txt" in world.cli("undo").stderr
    world.cli("run", "hello")
    assert "the latest session" in world.cli("diff").stderr and "remove" in world.cli("sessions", "list").stdout
