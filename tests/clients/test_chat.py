import os
import signal
import stat
import termios
from pathlib import Path

import pytest
import scenario as script
from support.model import Stream, call, chunk, in_turn, task
from support.screen import Screen
from support.world import BINARY, has_exited

UP, DOWN, RIGHT, LEFT, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b"
CTRL_C, CTRL_D, CTRL_R, CTRL_T, CTRL_U = "\x03", "\x04", "\x12", "\x14", "\x15"


class Chat(Screen):
    def __init__(self, world, *arguments, **options):
        super().__init__(world, "chat", *arguments, **options)
        self.sees("^─+\n›")

    def send(self, line):
        self.type(line + "\r")

    def has_input(self, text):
        self.sees(f"^─+\n› {text}$" if text else "^─+\n›$")

    def is_asked(self, title):
        self.sees(f"{title}.*\n(  .*\n)*(Allow\\?|A number).*\n─+\n›$")

    def number_of(self, agent):
        return self.sees(rf"[├└] . (\d+) {agent}: ")[1]

    def is_idle(self, turns=1):
        self.until(lambda: self.text().count("\n  completed in") >= turns and self.text().endswith("/help"))

    def leave(self):
        self.type(CTRL_U + CTRL_D)
        assert self.finish() == 0


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


def test_a_review_with_a_nested_approval_a_cancel_and_an_undo(world, scenario):
    chat = Chat(world, env={"NO_COLOR": None})
    chat.send(script.REVIEW)
    chat.is_asked("main › coordinator › fixer asks: Edit parser.py")
    assert (chat.colour_of("-    return"), chat.colour_of("+    return")) == ("red", "green")
    chat.send("y")

    chat.sees(f"explore: Find every caller of parse  {script.SEARCHING}")
    chat.sees(r"^│ └ ✓ \d fixer: Strip the line in parser.py  completed in")
    assert scenario.file.read_text() == script.AFTER
    fixer = chat.number_of("fixer")
    chat.send(f"/stop {chat.number_of('explore')}")
    assert scenario.was_cancelled()
    chat.sees(
        r"^  └ ✗ \d explore: Find every caller of parse  cancelled after(.|\n)*^● ## Review(.|\n)*changed: parser.py"
    )

    chat.send(f"/open {chat.number_of('code-reviewer')}")
    chat.sees(
        "chosen because: It reviews code.\n\n  Prompt\n  │ Check parser.py for faults\n\n  Tools\n  ✓ Read parser.py"
    )
    chat.sees(f"Result\n  │ {script.REVIEWED}")
    chat.send(f"/diff {fixer}")
    chat.sees(r"Changed by fixer(.|\n)*│ \+    return text.strip")
    chat.send(f"/undo {fixer}")
    chat.sees("reverted parser.py")
    assert scenario.file.read_text() == script.BEFORE
    chat.send("/redo " + fixer)
    chat.sees("restored parser.py")
    assert scenario.file.read_text() == script.AFTER
    chat.leave()
    assert chat.text().count("I will ask three agents.") == 1 and "─" not in chat.text()


def test_the_tree_is_browsed_folded_and_acted_on_with_keys(world, scenario, model):
    model.on("", "I am told of the undo.")
    chat = Chat(world, script.REVIEW)
    chat.is_asked("fixer asks")
    chat.send("y")
    chat.sees(r"├ ✓ \d coordinator")
    chat.sees(script.SEARCHING)
    chat.type(CTRL_T)
    chat.sees("^❯ ├ . 1 code-reviewer")
    chat.type(DOWN + DOWN + "u")
    chat.sees("reverted parser.py")
    chat.type("\r")
    chat.sees("Prompt\n  │ Strip the line in parser.py")
    chat.type(UP + LEFT)
    chat.sees(r"^❯ ├ ✓ 2 coordinator.* \+1\n  └ . 3 explore")
    chat.type(DOWN + "s")
    assert scenario.was_cancelled()
    chat.type(ESCAPE)
    chat.is_idle()


def test_text_is_shown_as_it_streams_and_a_prompt_steers_the_turn(world, scenario):
    chat = Chat(world, script.PAUSE)
    chat.sees("^● First half.$")
    chat.send("Echo this too")
    chat.sees("for the next step: Echo this too")
    scenario.gate.set()
    chat.sees("^● First half. Second half.\n\n› Echo this too\n\n● Heard: Echo this too")
    chat.is_idle()
    assert "for the next step" not in chat.text()


def test_a_mistyped_command_costs_no_request(world, model):
    chat = Chat(world)
    chat.send("/dif")
    chat.sees('Did you mean "diff"')
    assert model.requests == []


def test_an_answer_that_broke_off_is_not_passed_off_as_part_of_the_next(world, model):
    model.on("go", in_turn(Stream([chunk(content="Wrong start\nof")]), "Right answer"))
    Chat(world, "go").sees("^● Wrong start\n  of\n\n  The answer above was given up.\n(.*\n)*● Right answer\n")


def test_a_denial_carries_its_reason_and_a_wrong_answer_decides_nothing(world, scenario, model):
    chat = Chat(world, script.EDIT)
    chat.is_asked("main asks: Edit parser.py")
    chat.send("yes but later")
    chat.sees("That is not one of the choices")
    chat.send(CTRL_U + "/diff")
    chat.sees("Nothing is changed by main\n\nmain asks: Edit parser.py")
    chat.send("n keep the name")
    chat.sees(rf"you: n keep the name\n\n  ✗ Edit parser.py \(denied\)\n\n● {script.NOT_FIXED}")
    assert "keep the name" in model.requests[-1].results[0]
    assert scenario.file.read_text() == script.BEFORE


def test_questions_take_a_number_and_escape_refuses(world, scenario):
    chat = Chat(world, script.QUESTION)
    chat.is_asked("main asks:")
    chat.sees("│ Which separator\\?\n  1. Comma\n  2. Tab")
    chat.send("\r2")
    chat.sees("You chose: The user answered: Tab")
    chat.is_idle()
    chat.send(script.COMMAND)
    chat.is_asked("touch built")
    chat.type(ESCAPE)
    chat.sees("denied: .*touch built")
    assert not (world.workspace / "built").exists()


def test_what_is_being_typed_never_answers_an_approval(world, scenario, model):
    model.on("later", lambda _: scenario.gate.wait() and call("bash", command="touch made"), "ok")
    chat = Chat(world, "later")
    chat.type("Echo toda")
    chat.has_input("Echo toda")
    scenario.gate.set()
    chat.sees("1 waiting for you: send or clear this")
    chat.send("y")
    chat.is_asked("touch made")
    chat.send("n")
    chat.sees("Heard: Echo today")
    assert not (world.workspace / "made").exists()


def test_an_approval_does_not_cut_into_a_paste(world, scenario, model):
    model.on("later", lambda _: scenario.gate.wait() and call("bash", command="touch made"), "ok")
    chat = Chat(world, "later")
    chat.type("\x1b[200~y")
    scenario.gate.set()
    chat.sees("1 waiting for you$")
    chat.type("es\rno\x1b[201~")
    chat.has_input("yes\n  no")
    assert "Allow?" not in chat.text()


def test_half_an_answer_is_dropped_when_another_client_answers(world, scenario):
    chat = Chat(world, script.COMMAND)
    chat.is_asked("touch built")
    chat.type("y")
    chat.has_input("y")
    client = world.connect()
    (approval,) = client.call("approval/list")["approvals"]
    client.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
    chat.sees(r"│ touch built\n  \(answered elsewhere\)")
    chat.has_input("")


def test_attaching_shows_the_past_and_asks_only_what_still_waits(world, scenario):
    client, session = world.start(script.COMMAND)
    first = client.wait_for("approval.requested")
    client.call("approval/respond", approvalId=first["approvalId"], decision="deny")
    client.wait_for("turn.finished")
    client.call("session/prompt", sessionId=session, prompt=script.REVIEW)
    client.wait_for_all("approval.requested", 2)
    client.wait_for("message.delta", text=script.SEARCHING)
    client.close()

    chat = Chat(world, "--session", session)
    chat.is_asked("main › coordinator › fixer asks")
    chat.sees(f"› {script.COMMAND}(.|\n)*● The build is over.(.|\n)*› {script.REVIEW}")
    assert chat.text().count(" asks: ") == 1
    chat.send("y")
    chat.sees(f"explore: .*  {script.SEARCHING}")
    chat.sees(r"✓ \d fixer")
    chat.leave()
    assert chat.text().endswith(f"The turn goes on. To come back: subagentd chat --session {session}")

    again = Chat(world, "--continue")
    again.sees("1 running")
    again.type(CTRL_C)
    again.sees("^  cancelled after")
    assert scenario.was_cancelled()


def test_ctrl_c_stops_the_turn_then_clears_the_text_then_leaves(world, scenario):
    chat = Chat(world, script.PAUSE)
    chat.sees("First half.")
    chat.type("draft" + CTRL_C)
    chat.sees("^  cancelled after")
    chat.has_input("draft")
    chat.type(CTRL_C)
    chat.has_input("")
    chat.type(CTRL_C)
    chat.sees("Ctrl-C again leaves")
    chat.type(CTRL_C)
    assert chat.finish() == 0


def test_agents_prompts_files_and_commands_are_completed(world, scenario):
    chat = Chat(world)
    chat.type("@code-r")
    chat.sees("^❯ @code-reviewer  ")
    chat.type("\tsee #src/ma\t")
    chat.has_input("@code-reviewer see #src/main.py")
    chat.type(CTRL_U + "/t")
    chat.sees("^❯ /tree .*\n  /tidy +Tidies a file.")
    chat.type(DOWN + "\r")
    chat.has_input("/tidy")
    chat.type("\r")
    chat.sees("Heard: Echo tidy")


def test_the_agent_model_and_mode_are_chosen(world, scenario, model):
    chat = Chat(world)
    chat.send("/agent nobody")
    chat.sees("^! .*nobody")
    chat.send("/agent")
    chat.sees("^❯ main ")
    chat.send("planne")
    chat.send(script.PLAN)
    chat.sees(r"/next: Fix it \(fixer\)")
    chat.sees("^  planner · ask · .*scripted")

    chat.send("/next")
    chat.has_input("Echo the plan")
    chat.send(CTRL_U + "/mode")
    chat.type(DOWN + "\r")
    chat.send("/model other")
    chat.sees("^  fixer · edit · other")
    chat.send(script.EDIT)
    chat.sees(rf"✓ Edit parser.py\n(.*\n)*  │ \+def split\((.|\n)*● {script.EDITED}")
    assert model.requests[-1].body["model"] == "other"


def test_sessions_are_started_and_switched(world, scenario, model):
    chat = Chat(world, "--mode", "read-only", "Echo one")
    chat.is_idle()
    chat.send("/new")
    chat.send("Echo two")
    chat.is_idle(2)
    assert len(model.requests[-1].messages) == 2
    chat.sees("^  main · read-only")
    chat.send("/sessions")
    chat.sees("^❯ Echo two +completed, .* ago\n  Echo one")
    chat.send("one")
    chat.send("Echo three")
    chat.sees("Heard: Echo three")
    assert model.requests[-1].messages[1]["content"] == "Echo one"


def test_lines_are_edited_and_remembered(world, scenario, model):
    chat = Chat(world)
    chat.type(f"cho wrong\x17解析器{LEFT}\x7f{RIGHT}\x1b[15~!\x1b[HE\x1b[F\\\rsecond\x1b\rthird{UP}\x01A \x05\r")
    chat.is_idle()
    assert model.requests[0].prompt == "Echo 解器!\nA second\nthird"
    chat.send("Echo last")
    chat.is_idle(2)
    model.on(" secret", "ok")
    chat.send(" secret")
    chat.is_idle(3)
    chat.leave()
    assert stat.S_IMODE((world.data / "chat-history").stat().st_mode) == 0o600

    later = Chat(world)
    later.type("draft" + UP)
    later.has_input("Echo last")
    later.type(DOWN)
    later.has_input("draft")
    later.send(CTRL_R + "解")
    later.has_input("Echo 解器!\n  A second\n  third")


def test_a_paste_is_one_prompt_whatever_it_holds(world, scenario, model):
    chat = Chat(world, rows=12)
    chat.type("Echo ")
    lines = [f"第{number}行\tof the paste" for number in range(300)]
    for start in range(0, 300, 50):
        chat.type(paste("\r".join(lines[start : start + 50]) + "\r\x03"[: 1 + (start == 250)]))
        chat.sees(f"第{start + 49}行")
    chat.type("\r")
    assert model.wait_for("Echo")[0].prompt == "Echo " + "\n".join(lines) + "\n\\u0003"


def test_a_paste_over_the_limit_is_refused_and_the_draft_is_kept(world):
    chat = Chat(world)
    chat.type("draft")
    chat.has_input("draft")
    with open(chat.master, "wb", closefd=False) as keys:
        keys.write(paste("x" * (3 << 20)).encode())
    chat.sees("! A prompt here has at most 256 KiB")
    chat.has_input("draft")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_chinese_takes_two_columns(world, model, locale):
    model.on("go", [task("子任务" * 20)] * 40, "这是一个很长的回答，" * 5)
    model.on("子任务", "ok")
    chat = Chat(world, "go", rows=12, columns=30, env={"LC_ALL": locale})
    chat.is_idle()
    chat.sees("^● 这是一个很长的回答，这是一\n  个很长的回答，这是一个很长\n  的回答，这是一个很长的回\n  答，")
    chat.sees("^  └ ✓ 40 general: .*\n    and 10 more")
    chat.type("汉字" * 8 + LEFT)
    chat.has_input("汉字" * 6 + "汉\n  字汉字")
    chat.until(lambda: chat.emulator.cursor.x == 6)
    assert chat.text().count("─\n") == 1


def test_a_change_of_size_is_drawn_at_once(world):
    chat = Chat(world, columns=40)
    chat.resize(40, 60)
    chat.sees("^─{59}$")
    assert chat.text().count("─\n") == 1


def test_no_text_can_drive_the_terminal(world, scenario):
    chat = Chat(world, script.HOSTILE)
    chat.is_idle()
    chat.send("/open 1")
    chat.sees(r"Result\n(.*\n)*  │ \\u001b\]0;ran(.|\n)*The end of the odd text")
    chat.send("/tree")
    chat.sees("^❯ └")
    chat.type(CTRL_C)
    chat.leave()
    written = chat.bytes.decode()
    assert not any(control in written for control in ("\x1b]", "\x07", "\x9b", "\u202e", "\x00", "\x1b[2J", "\x1b[0m"))


def test_a_long_command_cannot_pass_for_a_line_of_ours(world, model):
    model.on("go", call("bash", command=f"touch {'a' * 90}Allow?"), "ok")
    Chat(world, "go").sees("^  │ touch a+\n  ┆ Allow\\?\n")


def test_a_daemon_that_dies_is_replaced_and_the_session_goes_on(world, scenario):
    chat = Chat(world, script.COMMAND)
    chat.is_asked("touch built")
    os.kill(world.daemon_pid(), signal.SIGKILL)
    chat.sees("The daemon has gone. Starting another.(.|\n)*interrupted after")
    chat.send("Echo again")
    chat.sees("Heard: Echo again")
    assert chat.text().count(f"› {script.COMMAND}") == chat.text().count(" asks: ") == 1


def test_a_daemon_that_was_stopped_stays_so_until_it_is_needed(world, scenario):
    chat = Chat(world, script.PAUSE)
    chat.sees("First half.")
    world.cli("stop")
    chat.sees("not connected")
    assert world.daemon_pid() is None

    (session,) = world.connect().call("session/list")["sessions"]
    world.cli("run", "--session", session["sessionId"], "Echo from elsewhere")
    chat.sees("Heard: Echo from elsewhere")
    chat.is_idle()
    world.cli("stop")
    chat.sees("not connected")
    chat.send("Echo from here")
    chat.sees("Heard: Echo from here")


def test_a_chat_that_fell_far_behind_catches_up(world, scenario, model):
    flood = [chunk(content="x" * (64 << 10))] * 32  # Four events hold it, so twice what the daemon keeps.
    model.on("root", task("flood"), script.EDITED)
    model.on("flood", Stream([chunk(content="begun"), scenario.gate, *flood, chunk("stop")]))
    chat = Chat(world, "root")
    chat.sees("begun")
    chat.process.send_signal(signal.SIGSTOP)
    scenario.gate.set()
    model.wait_for("root", 2)
    chat.process.send_signal(signal.SIGCONT)
    chat.is_idle()
    assert chat.text().count("› root") == chat.text().count(script.EDITED) == 1


def test_a_prompt_that_is_refused_stays_in_the_input(world, scenario):
    chat = Chat(world)
    world.settings("mode: [")
    chat.send("Echo kept")
    chat.sees("^! .*config.yaml")
    chat.has_input("Echo kept")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_the_terminal_is_given_back_as_it_was(world, stop):
    chat = Chat(world, "--standalone")
    assert not termios.tcgetattr(chat.master)[3] & termios.ECHO
    chat.process.send_signal(stop)
    assert has_exited(chat.process.pid)
    assert termios.tcgetattr(chat.master)[3] & termios.ECHO
    assert chat.finish() == 0 and b"\x1b[?2004l" in chat.bytes


def test_ctrl_z_goes_to_the_shell_and_fg_comes_back(world):
    shell = Screen(world, "--norc", binary="/bin/bash", env={"PS1": "shell> "})
    shell.type(f"{BINARY} chat\r")
    shell.sees("^─+\n›")
    shell.type("draft\x1a")
    shell.sees("Stopped.*\nshell>")
    shell.type("fg\r")
    shell.sees("fg\n.*\n\n─+\n› draft$")
    shell.type(CTRL_U + CTRL_D)
    shell.sees(r"shell>\Z")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--session", "ses_x"], "ses_x"),
        (["--agent", "x"], '"x"'),
        (["-c"], "no session"),
        (["--workspace", "x"], "/x"),
    ],
)
def test_a_bad_start_names_its_cause(world, arguments, cause):
    screen = Screen(world, "chat", *arguments, columns=300)
    assert screen.finish() == 1 and cause in screen.text()


def test_it_needs_a_terminal_and_the_daemon_does_not_load_libedit(world):
    ran = world.cli("chat")
    assert ran.returncode == 2 and "subagentd run" in ran.stderr
    chat = Chat(world)
    loaded = ["libedit" in Path(f"/proc/{pid}/maps").read_text() for pid in (chat.process.pid, world.daemon_pid())]
    assert loaded == [True, False]
