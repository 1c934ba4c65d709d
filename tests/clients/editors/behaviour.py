"""What both plugins do. A subclass gives `editor_type`, and the parameter `program`."""

import os
import signal
import socket
import threading
from contextlib import contextmanager

import pytest
import scenario as script
from support.dialects.common import Reply
from support.model import Refusal, call, task
from support.world import has_exited

from .editor import only_session

ASKS = "main › coordinator › fixer asks"


@contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Behaviour:
    @pytest.fixture
    def launch(self, scenario, program):
        started = []

        def start(*arguments, **size):
            started.append(self.editor_type(scenario.world, program, *arguments, **size))
            return started[-1]

        yield start
        try:
            assert [error for editor in started for error in editor.errors()] == []
        finally:
            for editor in started:
                editor.close()

    @pytest.fixture
    def editor(self, launch):
        return launch()

    def test_a_parallel_review_with_a_nested_approval_a_cancel_and_an_undo(self, editor, scenario):
        editor.say(script.REVIEW)
        editor.see(
            "✓ code-reviewer", "● coordinator", "? fixer", "● explore", "Looking through", "4 running, 1 waiting"
        )
        editor.see(ASKS, '+    return text.strip().split(",")')
        editor.press("ga")
        editor.see("✓ coordinator", without=[ASKS])
        editor.see('\n    return text.strip().split(",")')  # The file's own buffer.

        editor.go_to("explore")
        editor.press("s")
        assert scenario.was_cancelled()
        editor.see("■ explore", script.SUMMARY, "changed: parser.py")

        editor.go_to("code-reviewer")
        editor.press("D")
        editor.see("code-reviewer has no changes")
        editor.go_to("fixer")
        editor.press("D")
        editor.see("Changes by fixer", '-    return text.split(",")')
        editor.press("G\r")
        editor.see("before: parser.py", "text.split", "text.strip()")
        assert editor.evaluate("[&diff, &filetype]") == [1, "python"]
        editor.press("qq")
        editor.press("u")
        editor.pick("Undo them")
        editor.see("Reverted parser.py", '\n    return text.split(",")')
        assert scenario.file.read_text() == script.BEFORE
        editor.press("\x12")
        editor.see("Restored parser.py")
        assert scenario.file.read_text() == script.AFTER

    def test_a_subagent_unfolds_to_its_prompt_its_calls_and_its_result(self, editor):
        editor.say(script.REVIEW)
        editor.see(ASKS, without=[script.REVIEWED])
        editor.go_to("✓ code-reviewer")
        editor.press("\r")
        editor.see("chosen by the model: It reviews code.", "❯ Check parser.py for faults", "keeps the line's end")
        editor.go_to("Read parser.py")
        editor.press("\r")
        editor.wait_until(lambda shown: shown.count("Splits a line") == 3)  # With the file and the approval.
        editor.see("│ path: parser.py")
        editor.press("zczc")
        editor.see("▸ ✓ code-reviewer", without=["chosen by"])
        editor.go_to("coordinator")
        editor.press("zc")
        editor.see(without=["? fixer"])
        editor.press("zR")
        editor.see("▾ ? fixer")
        editor.press("\x03")
        editor.see(without=[ASKS, "running"])

    def test_text_streams_and_a_second_prompt_steers(self, editor, scenario):
        editor.say(script.PAUSE)
        editor.see("First half.", "1 running")
        editor.type("Echo 你好\nsecond line\r")
        editor.see("second line (queued)")
        scenario.gate.set()
        editor.see("First half. Second half.", "Heard: Echo 你好", "completed in", without=["(queued)"])

    def test_an_edit_is_previewed_then_denied_with_a_reason(self, editor, scenario):
        editor.say(script.EDIT)
        editor.see("main asks")
        editor.press("gd")
        editor.see("before: parser.py", "def parse(", "def split(")
        editor.press("gRkeep the name\r")
        editor.see(script.NOT_FIXED, "denied: ", without=["before: parser.py"])
        assert "keep the name" in scenario.world.model.to(script.EDIT)[-1].results[0]
        assert scenario.file.read_text() == script.BEFORE

    def test_a_command_is_allowed_for_the_session(self, editor, world):
        editor.say(script.COMMAND)
        editor.see("│ touch built")
        editor.press("gA")
        editor.pick("session")
        editor.see("The build is over.")
        (world.workspace / "built").unlink()
        editor.say(script.COMMAND)
        editor.wait_until(lambda shown: shown.count("The build is over.") == 2)
        assert (world.workspace / "built").exists()

    def test_a_request_is_never_answered_unseen_and_goes_when_answered_elsewhere(self, editor, scenario, world):
        world.model.on("Wait", lambda _: scenario.gate.wait() and call("bash", command="touch built"), "Over.")
        editor.say("Wait")
        editor.see("1 running")
        editor.command("close")
        editor.see(without=["Prompt"])
        scenario.gate.set()
        editor.see("main asks", "(:Subagentd)")
        editor.command("allow")
        editor.see("│ touch built")
        client = world.connect()
        [approval] = client.call("approval/list")["approvals"]
        client.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
        editor.see("Over.", without=["ga allow"])

    def test_requests_take_turns_and_one_that_does_not_fit_says_so(self, launch, world):
        editor = launch(columns=80, rows=24)
        world.model.on("Both", [task("Long"), task("Short")], "Over.")
        world.model.on("Long", call("bash", command="touch a" + "\n" * 40 + "touch hidden"), "Done.")
        asked = threading.Event()
        world.model.on("Short", lambda _: asked.wait() and call("bash", command="touch b"), "Done.")
        editor.say("Both")
        editor.see("↓ more", "│ touch a", without=["│ touch hidden"])
        asked.set()
        editor.see("2 waiting")
        editor.press("\x17kG")
        editor.see("│ touch hidden", without=["↓ more"])
        editor.press("gr")
        editor.see("│ touch b", without=["↓ more"])
        editor.press("ga")
        editor.see("Over.")
        assert [(world.workspace / name).exists() for name in ("a", "b")] == [False, True]

    def test_editing_is_undisturbed_while_subagents_stream_and_ask(self, editor, scenario, world):
        world.model.on("Busy", [task("Flood"), task("Late")])
        world.model.on("Late", lambda _: scenario.gate.wait() and call("bash", command="touch built"))
        scenario.flood(children=60, words=2000, seconds_apart=0.05)
        editor.command("ask", "Busy")
        editor.see("w1 ")
        editor.press("ggOga")
        scenario.gate.set()
        editor.see("ga allow")
        for key in " gr one two\x1c\x0e0wv2ey$p":
            editor.type(key)
        assert editor.evaluate("[getline(1), bufname()]") == ["ga gr one twogr one", "parser.py"]
        editor.press("uu")
        assert editor.evaluate("getline(1, '$')") == script.BEFORE.splitlines()
        editor.see("1 waiting")

    def test_any_other_approval_shows_the_calls_arguments(self, editor, world):
        world.write(".env", "A=1\n")
        world.model.on("Pry", call("read", path=".env", limit=7), "Over.")
        editor.say("Pry")
        editor.see("ga allow", "│ limit: 7", "│ path: .env")

    def test_a_question_takes_an_option_or_any_text(self, editor):
        editor.say(script.QUESTION)
        editor.see("Which separator?", "ga answer")
        editor.press("ga")
        editor.pick("Tab")
        editor.wait_until(lambda shown: "Tab" in shown.partition("You chose:")[2])
        editor.say(script.QUESTION)
        editor.see("ga answer")
        editor.press("ga")
        editor.pick("Something else")
        editor.see("Answer:")
        editor.type("semicolon\r")
        editor.wait_until(lambda shown: "semicolon" in shown.rpartition("You chose:")[2].partition("completed")[0])

    @pytest.mark.parametrize(
        ("typed", "offered"), [("@code-r", "@code-reviewer"), ("/ti", "/tidy"), ("看 #src/ma", "#src/main.py")]
    )
    def test_completion(self, editor, typed, offered):
        editor.command("open")
        editor.see("-- INSERT --")
        editor.type(typed)
        editor.see(offered)
        editor.type("\x0e\r")
        assert editor.evaluate("trim(getline(1))") == typed.removesuffix(typed.split()[-1]) + offered

    def test_lines_a_selection_and_an_unsaved_buffer_are_sent_as_the_editor_has_them(self, editor, world):
        editor.command("ask", "Echo 100% | this", range="2,3")
        assert world.model.wait_for("Echo 100% | this")[0].prompt.endswith(
            '<attachment path="parser.py:2-3">\n' + script.BEFORE.partition("\n")[2] + "</attachment>"
        )
        editor.see("+ parser.py:2-3", "completed in")
        editor.ex("xmap Q <Plug>(subagentd-add)")
        editor.press("ggA # new")
        editor.press("0wveQ")
        editor.see("+ parser.py:1-1", "-- INSERT --")
        editor.ex("wincmd t")
        editor.command("add")
        editor.say("Echo both")
        sent = world.model.wait_for("Echo both")[0].prompt
        assert '"parser.py:1-1">\nparse\n<' in sent and '"parser.py">\ndef parse(text): # new\n' in sent

    def test_a_file_with_unsaved_changes_is_not_written_until_it_is_saved(self, editor, scenario):
        editor.command("mode", "edit")
        editor.press("Go# mine")
        editor.say(script.EDIT)
        editor.see(script.NOT_FIXED)
        assert "unsaved" in scenario.world.model.to(script.EDIT)[-1].results[0]
        editor.ex("wall")
        editor.say(script.EDIT)
        editor.see("def split(text)", "# mine")
        assert editor.evaluate("win_execute(win_getid(1), 'setlocal autoread?')").strip() == "--autoread"

    def test_pickers_and_a_handoff(self, editor, world):
        editor.command("agent")
        editor.pick("planner")
        editor.say(script.PLAN)
        editor.see("planner ·", "→ Fix it")
        editor.command("mode")
        editor.pick("read-only")
        editor.see("planner · read-only")
        editor.command("model")
        editor.pick("scripted")
        editor.press("gh")
        editor.pick("Fix it")
        editor.see("fixer · read-only", "Echo the plan", "-- INSERT --")
        editor.type("\r")
        editor.see("Heard: Echo the plan")

    def test_a_subagent_takes_a_message_of_its_own(self, editor):
        editor.say("@fixer Echo one")
        editor.see("Heard: Echo one", "✓ fixer")
        editor.go_to("✓ fixer")
        editor.press("zor")
        editor.see("To fixer:")
        editor.type("Echo two\r")
        editor.see("chosen by you", "    Heard: Echo two")

    def test_it_attaches_in_mid_message_and_a_new_session_leaves_that_running(self, editor, scenario, world):
        client, session = world.start(script.PAUSE)
        client.wait_for("message.delta")
        editor.command("attach")
        editor.pick(script.PAUSE)
        editor.see("First half.")
        editor.command("new")
        editor.see("Write below", without=["First half."])
        scenario.gate.set()
        assert client.call("session/wait", sessionId=session)["status"] == "completed"
        editor.command("attach", session)
        assert editor.see("First half. Second half.", "completed in").count("First half.") == 1

    def test_it_reconnects_when_the_daemon_dies(self, editor, world):
        editor.say(script.EDIT)
        editor.see("main asks")
        pid = world.daemon_pid()
        os.kill(pid, signal.SIGKILL)
        assert has_exited(pid)
        editor.see("interrupted after", without=["main asks", "disconnected"])
        editor.say("Echo again")
        assert editor.see("Heard: Echo again").count("❯ " + script.EDIT) == 1

    def test_it_catches_up_after_falling_too_far_behind(self, editor, world):
        world.model.on("Ponder", Reply("Pondered.", reasoning="x" * 1_000_000))
        editor.say("Echo")
        editor.see("completed in")
        client, session = world.connect(), only_session(world)
        with paused(editor.relay_pid()):
            for prompt in ["Ponder"] * 4 + ["Echo the end"]:
                client.call("session/prompt", sessionId=session, prompt=prompt)
                client.call("session/wait", sessionId=session)
        assert editor.see("Heard: Echo the end").count("Pondered.") == 4

    def test_gf_edits_the_file_of_a_call_and_u_brings_back_a_prompt(self, editor, world):
        world.model.on("Look", call("read", path="src/main.py"), "Seen.")
        editor.say("Look")
        editor.go_to("Read src/main.py")
        editor.press("gf")
        editor.see("import parser", "Seen.", without=["def parse"])
        editor.command("open")
        editor.press("u")
        assert editor.evaluate("getline(1, '$')") == ["Look"]

    def test_a_models_text_stays_text(self, editor, world):
        editor.ex("set modeline modelines=100")
        editor.say(script.HOSTILE)
        editor.see("The end of the odd text.", "^[]0;ran^G^[[2J", "%{1+1}", "<202e>", "completed in")
        editor.go_to("The end of")
        editor.press("zR")
        editor.ex("doautocmd BufRead")
        assert editor.evaluate("&tabstop") != 3

        name = "a|b %{1+1} `x`.py"
        world.model.on("Write", call("write", path=name, content="b = 1\n# vim: set tabstop=3:\n"), "Over.")
        editor.say("Write")
        editor.see("main asks", "b = 1")
        editor.press("gd")
        editor.see(f"before: {name}", "tabstop=3")
        editor.ex("doautocmd BufRead")
        assert editor.evaluate("&tabstop") != 3

    def test_a_prompt_that_is_refused_comes_back_with_the_cause(self, editor, world):
        world.settings("mode: sometimes\n")
        editor.command("ask", "Echo kept", range="1")
        editor.see("config.yaml", "Echo kept", "+ parser.py:1-1")
        world.settings("")
        editor.say("")
        editor.see("Heard: Echo kept", without=["config.yaml"])

    def test_a_failed_turn_says_why(self, editor, world):
        world.model.on("Fail", Refusal(400, '{"error": {"message": "unlucky"}}'))
        editor.say("Fail")
        editor.see("✗ failed after", "unlucky")

    def test_with_no_model_it_offers_setup(self, launch, world):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            pytest.skip("The daemon looks for model servers, so this needs the suite's own network.")
        world.env = {name: value for name, value in world.env.items() if not name.startswith("SUBAGENTD_")}
        editor = launch()
        editor.say("Echo")
        editor.see("To set one up")
        editor.command("setup")
        editor.see("no key or model server was found")

    def test_a_missing_program_is_named(self, editor, world):
        (world.home / "bin/subagentd").unlink()
        editor.say("Echo kept")
        editor.see("Cannot find the program subagentd", "Echo kept")

    def test_a_selection_that_is_not_utf8_is_sent(self, editor, world):
        editor.ex(r'call setline(1, "caf\xe9 au lait")')
        editor.command("ask", "Echo", range="1")
        assert "caf\ufffd au lait" in world.model.wait_for("Echo")[0].prompt

    def test_the_panel_survives_having_its_buffers_deleted(self, editor):
        editor.say("Echo one")
        editor.see("Heard: Echo one")
        editor.ex("silent %bwipeout")
        editor.see(without=["Heard"])
        editor.say("Echo two")
        editor.see("Heard: Echo one", "Heard: Echo two")

    def test_the_transcript_follows_its_end_unless_the_user_has_scrolled(self, editor, scenario, world):
        world.model.on("Count", "\n".join(f"line {number}." for number in range(200)))
        editor.say("Count")
        editor.see("line 199.", "completed in")
        editor.go_to("line 199.")
        editor.press("gg")
        editor.see("line 0.")
        world.connect().call("session/prompt", sessionId=only_session(world), prompt=script.PAUSE)
        editor.see("1 running", "line 0.")
        editor.press("G")
        scenario.gate.set()
        editor.see("Second half.", without=["running"])

    def test_trust_is_asked_for_in_a_terminal(self, editor, world):
        world.write(".subagentd/config.yaml", 'permission:\n  bash: {"touch *": allow}\n')
        editor.say("Echo")
        editor.see("To review them", "completed in")
        editor.command("trust")
        editor.see("Trust these?")
        editor.type("y\r")
        editor.wait_until(lambda _: world.connect().call("workspace/grants", workspace=str(world.workspace))["trusted"])

    def test_help_opens_at_the_keys(self, editor):
        editor.command("open")
        editor.press("g?")
        editor.see("subagentd-keys")
