"""The JetBrains plugin's whole panel, from its .zip, against the daemon. Only the IDE around it is a stand-in."""

import json
import os
import signal

import pytest
import scenario as script
from jetbrains.window import Window
from support.model import Refusal, Stream, call, chunk, task
from support.world import BINARY, has_exited


@pytest.fixture(scope="module")
def window():
    with Window("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC") as made:
        yield made


@pytest.fixture
def closed_ide(window, scenario):
    yield window
    window.order("close")
    assert not window.order("faults")


@pytest.fixture
def ide(closed_ide, world):
    closed_ide.open(world)
    return closed_ide


def test_a_parallel_review_with_a_nested_approval_a_cancel_and_an_undo(ide, scenario):
    ide.see("Model", "[scripted]")
    ide.see("Mode", "[ask]")
    ide.photograph("welcome")
    ide.send(script.REVIEW)
    ide.see("Subagents", f"  code-reviewer, Check parser.py for faults, {script.REVIEWED}")
    ide.see("Subagents", f"  explore, Find every caller of parse, {script.SEARCHING}")
    ide.see("Subagents", "    fixer, Strip the line in parser.py, Waiting for you: Edit parser.py")
    request = ide.see("Request", "main › coordinator › fixer asks")
    assert '+    return text.strip().split(",")' in request
    ide.see("", "[Allow]")
    ide.photograph("approval")

    ide.click("", "Allow")
    ide.see("Subagents", f"  coordinator, Have the fault mended, {script.FIXED}")
    assert scenario.file.read_text() == script.AFTER
    assert ide.asked("reload") == [str(scenario.file)]

    ide.click("Subagents", "explore")
    transcript = ide.see("Transcript", script.SEARCHING)
    assert "Find every caller of parse" in transcript
    ide.click("Session", "Stop")
    assert scenario.was_cancelled()
    ide.see("Subagents", "  explore, Find every caller of parse, Cancelled")

    ide.click("Subagents", "main")
    transcript = ide.see("Transcript", "Changed parser.py")
    assert f"{script.SUMMARY} 解析器 has one fault, in parse:" in transcript
    ide.photograph("answer")

    ide.click("Subagents", "fixer")
    ide.click("Session", "Undo")
    ide.see("Report", "Undone: parser.py")
    assert scenario.file.read_text() == script.BEFORE
    ide.click("Transcript", "Edit parser.py")
    ide.photograph("undone")
    ide.click("Report", "Redo")
    ide.see("Report", "Redone: parser.py")
    assert scenario.file.read_text() == script.AFTER


def test_the_tree_folds_and_stays_folded_while_it_changes(ide, scenario):
    ide.send(script.REVIEW)
    ide.see("Subagents", "    fixer")
    ide.click("Subagents", "coordinator")
    ide.order("focused", part="Subagents")
    ide.press("LEFT")
    ide.see_no("Subagents", "fixer")
    ide.click("", "Deny")
    assert "fixer" not in ide.see("Subagents", script.NOT_FIXED)

    ide.click("Transcript", "fixer: Strip the line")
    ide.see("Subagents", "    fixer")
    ide.see("Transcript", "Denied: Edit parser.py")

    ide.click("Subagents", "explore", button=3)
    ide.see("Actions", "[Stop]")
    ide.photograph("menu")
    ide.click("Actions", "Stop")
    assert scenario.was_cancelled()


def test_text_streams_and_a_prompt_meanwhile_steers(ide, scenario):
    ide.send(script.PAUSE)
    assert "Second half." not in ide.see("Transcript", "First half.")
    ide.send(f"{script.ECHO} this too")
    ide.see("Transcript", "Waits for the next step")
    scenario.gate.set()
    transcript = ide.see("Transcript", "Completed")
    assert "First half. Second half." in transcript and "Heard: Echo this too" in transcript
    assert "Waits for" not in transcript and transcript.count("First half.") == 1


def test_an_addressed_agent_answers_and_can_be_written_to(ide):
    ide.send(f"@explore {script.ECHO} one")
    ide.see("Transcript", "Answered by explore\nHeard: ")
    ide.click("Subagents", "explore")
    ide.see("Session", "explore, Completed")
    ide.send(f"{script.ECHO} two")
    ide.see("Subagents", "  explore, Echo one, Heard: Echo two")


def test_a_command_shows_its_output_as_it_runs(ide, world):
    os.mkfifo(world.workspace / "gate")
    world.model.on("Count", call("bash", command="seq 101 106; cat gate"), "Counted.")
    ide.send("Count")
    assert "102" not in ide.see("Transcript", "103\n104\n105\n106")
    (world.workspace / "gate").write_text("")
    assert "105" not in ide.see("Transcript", "Counted.")
    ide.asked("rescan")
    ide.click("Transcript", "Run seq")
    ide.see("Transcript", "$ seq 101 106; cat gate\n101\n102")


def test_a_denial_carries_its_reason(ide, scenario, model):
    ide.send(script.EDIT)
    ide.paste("Keep the name", "Why not, for the agent (optional)")
    ide.click("", "Deny")
    ide.see("Transcript", script.NOT_FIXED)
    assert "Keep the name" in model.to(script.EDIT)[-1].results[0]
    assert not ide.see("Request")


def test_a_command_is_shown_whole_and_can_be_allowed_for_the_session(ide, world):
    command = "touch built # " + "long " * 60 + "\u202e\rend"
    world.model.on("Build", call("bash", command=command), "Built.")
    ide.send("Build")
    ide.see("Request", command.replace("\u202e", "‹U+202E›").replace("\r", "‹U+000D›"))
    ide.photograph("command")
    ide.click("", "Deny")
    ide.see("Transcript", "Built.")

    ide.send(script.COMMAND)
    ide.see("Request", "touch built")
    ide.pick("Always Allow", "in this session")
    ide.see("Transcript", "The build is over.")
    (world.workspace / "built").unlink()
    world.model.on("Again", call("bash", command="touch built"), "Built again.")
    ide.send("Again")
    ide.see("Transcript", "Built again.")
    assert (world.workspace / "built").exists()


def test_any_other_call_is_shown_with_all_its_arguments(ide, model):
    url = f"{model.url}/page?{'a' * 500}end"
    model.on("Fetch", call("webfetch", url=url), "Over.")
    ide.send("Fetch")
    ide.see("Request", url)


def test_several_approvals_wait_in_turn_and_one_answered_elsewhere_leaves(ide, world):
    world.model.on("Both", [task("Write a"), task("Write b")], "Both are back.")
    world.model.on("Write", lambda request: call("write", path=request.prompt[-1], content="x"), "Over.")
    ide.order("resize", number=320)
    ide.send("Both")
    ide.click("", "1 of 2 ›")
    ide.see("", "[2 of 2 ›]")
    ide.photograph("narrow")
    other = world.connect()
    first, second = sorted(other.call("approval/list")["approvals"], key=lambda it: it["title"] in ide.see("Request"))
    other.call("approval/respond", approvalId=second["approvalId"], decision="deny")
    ide.see("Request", first["title"])
    ide.click("", "Allow")
    ide.see("Transcript", "Both are back.")
    assert [os.path.exists(each["path"]) for each in (first, second)] == [True, False]


def test_a_question_takes_an_option_or_any_text(ide):
    ide.send(script.QUESTION)
    assert "main asks" in ide.see("Request", "Which separator?")
    ide.see("", "[Skip]")
    ide.photograph("question")
    ide.click("Request", "Tab")
    assert "Tab" in ide.see("Transcript", "Completed").partition("You chose: ")[2]

    ide.send(script.QUESTION)
    ide.paste("分号", "Your own answer")
    ide.press("ENTER")
    ide.see("Transcript", "分号")


def test_diffs_open_in_the_ide(ide, scenario, world):
    renamed = script.BEFORE.replace("def parse", "def split")
    ide.send(script.EDIT)
    ide.click("", "Open Diff")
    assert ide.asked("diff") == ["Proposed: parser.py", str(scenario.file), script.BEFORE, renamed]
    ide.click("", "Allow")
    ide.see("Transcript", "Changed parser.py")
    ide.click("Session", "Diff")
    assert ide.asked("diff") == ["Changed: parser.py", str(scenario.file), script.BEFORE, renamed]

    ide.pick("Mode", "edit")
    world.model.on("Add", call("write", path="new.txt", content="new\n"), "Added.")
    ide.send("Add")
    ide.see("Transcript", "Changed new.txt")
    ide.click("Session", "Diff")
    ide.click("Choices", "new.txt")
    assert ide.asked("diff")[2:] == ["", "new\n"]
    ide.click("Transcript", "Edit parser.py")
    ide.click("Transcript", "Open File")
    assert ide.asked("open") == [str(scenario.file)]


def test_unsaved_files_are_saved_for_a_prompt_and_are_not_written_over(ide, scenario):
    ide.order("unsaved", texts=[str(scenario.file)])
    ide.send(script.EDIT)
    assert ide.asked("save") == [str(scenario.file)]
    ide.see("", "[Allow]")
    ide.order("unsaved", texts=[str(scenario.file)])
    ide.click("", "Allow")
    assert "unsaved" in ide.see("Transcript", script.NOT_FIXED)
    assert scenario.file.read_text() == script.BEFORE


def test_agents_prompts_and_files_are_completed(ide):
    ide.focus("Prompt")
    ide.type("@")
    ide.see("Choices", "@explore")
    ide.photograph("completion")
    ide.type("expl")
    ide.see_no("Choices", "@general")
    ide.see("Choices", "@explore")
    ide.press("TAB")
    ide.see("Prompt", "@explore ")
    ide.type("#src/ma")
    ide.click("Choices", "src/main.py")
    assert ide.see("Prompt", "main.py") == "@explore #src/main.py "

    ide.press("CONTROL+A")
    ide.type("/ti")
    ide.see("Choices", "/tidy, Tidies a file.")
    ide.press("ENTER")
    ide.see("Prompt", "/tidy ")
    ide.press("ENTER")
    ide.see("Transcript", "Heard: Echo tidy")


def test_a_selection_goes_with_the_next_prompt_only(ide, scenario, model):
    ide.order("select", part=str(scenario.file), number=2, text="second\nthird\n")
    ide.order("select", part=str(scenario.file), number=9, text="unwanted")
    ide.paste(script.ECHO)
    ide.press("SHIFT+ENTER")
    ide.type("it")
    ide.photograph("selection")
    ide.click("Attachments", "parser.py:9")
    ide.click("", "Send")
    ide.see("Transcript", "With parser.py:2-3")
    prompt = model.wait_for("Echo\nit")[0].prompt
    assert "second\nthird" in prompt and "unwanted" not in prompt
    assert not ide.see("Attachments")


def test_the_pickers_and_a_hand_off(ide, world):
    world.settings(f"model: p/one\naliases: {{two: p/two}}\nproviders: {{p: {{base_url: '{world.model.url}'}}}}")
    ide.click("Agent")
    assert "fixer" not in ide.see("Choices", "planner")
    ide.click("Choices", "planner")
    ide.click("Mode")
    ide.see("Choices", "read-only")
    ide.photograph("modes")
    ide.click("Choices", "read-only")
    ide.pick("Model", "p/two")
    ide.send(script.PLAN)
    ide.see("Session", "planner, Completed")
    request = world.model.to(script.PLAN)[0]
    assert request.body["model"] == "two" and "edit" not in request.tools

    ide.click("Transcript", "Fix it")
    ide.see("Prompt", "Echo the plan")
    ide.see("Agent", "[fixer]")
    ide.pick("Mode", "edit")
    ide.see("Mode", "[edit]")
    ide.click("", "Send")
    assert sorted(world.model.wait_for(script.ECHO)[0].tools) == ["edit", "read"]


def test_it_attaches_to_a_running_session_and_finds_it_again_after_a_restart(ide, world):
    world.start(script.REVIEW)
    ide.send(script.ECHO)
    ide.see("Transcript", "Heard: Echo")
    ide.click("Sessions")
    ide.see("Choices", script.REVIEW)
    ide.photograph("sessions")
    ide.click("Choices", script.REVIEW)
    ide.see("Subagents", script.SEARCHING)
    assert "Heard" not in ide.see("Transcript", "I will ask three agents.")

    ide.order("close")
    ide.order("open")
    ide.see("Request", "main › coordinator › fixer asks")
    ide.new_session()
    assert not ide.see("Request") and not ide.see("Subagents")
    assert len(world.connect().call("approval/list")["approvals"]) == 1


def test_it_reconnects_when_the_daemon_dies_and_repeats_nothing(ide, scenario, world):
    ide.send(script.REVIEW)
    ide.see("Subagents", script.SEARCHING)
    ide.see("Request", "fixer asks")
    ide.order("unsaved", texts=[str(scenario.file)])
    pid = world.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid)
    ide.see("Session", "main, Interrupted")
    assert not ide.see("Request") and not ide.see("Report")
    ide.photograph("interrupted")
    assert world.run(script.EDIT, mode="edit")["text"] == script.NOT_FIXED

    ide.send(script.ECHO)
    assert ide.see("Transcript", "Completed").count("I will ask three agents.") == 1


def test_it_catches_up_after_falling_behind(ide, scenario, world):
    flood = [chunk(reasoning_content="x" * 100_000)] * 60
    answer = [chunk(content="Before."), scenario.gate, *flood, chunk(content=" After."), chunk("stop")]
    world.model.on("Rush", Stream(answer))
    ide.send("Rush")
    ide.see("Transcript", "Before.")
    other = world.connect()
    session = other.call("session/list")["sessions"][0]["sessionId"]
    with ide.frozen():
        scenario.gate.set()
        other.call("session/wait", sessionId=session)
    assert ide.see("Transcript", "Completed").count("Before. After.") == 1


def test_a_session_that_is_gone_gives_way_to_a_new_one(closed_ide, world):
    closed_ide.open(world, settings={f"subagentd.session.{world.workspace}": "ses_gone"})
    closed_ide.see("Report", "ses_gone")
    closed_ide.send(script.ECHO)
    closed_ide.see("Transcript", "Heard: Echo")


def test_a_missing_program_is_named_and_the_prompt_is_kept(closed_ide, world):
    ide = closed_ide
    ide.open(world, installed=False)
    assert "No such file" in ide.see("Report", "subagentd cannot be reached.")
    ide.send(script.ECHO)
    ide.see("Prompt", script.ECHO)
    ide.photograph("missing")

    ide.focus("Path of the subagentd program")
    ide.press("CONTROL+A")
    ide.order("copy", text=BINARY)
    ide.press("CONTROL+V", "ENTER")
    ide.see_no("Report", "subagentd")
    ide.order("close")
    ide.order("open")
    ide.send(script.ECHO)
    ide.see("Transcript", "Heard: Echo")


def test_settings_that_give_no_model_are_pointed_out_at_once(closed_ide, world):
    world.settings("model: nowhere/none")
    closed_ide.open(world)
    closed_ide.see("Report", "nowhere")


def test_refusals_name_their_cause_and_lose_nothing(ide, world):
    settings = world.settings("mode: careless")
    ide.send(script.ECHO)
    ide.see("Report", "config.yaml")
    ide.see("Prompt", script.ECHO)

    settings.unlink()
    world.model.on(script.ECHO, Refusal(401, json.dumps({"error": {"message": "Wrong key."}})))
    ide.press("ENTER")
    assert "Wrong key." in ide.see("Transcript", "Failed")
    assert not ide.see("Report")
    ide.press("CONTROL+UP")
    ide.see("Prompt", script.ECHO)


def test_a_projects_grants_are_shown_before_they_are_trusted(ide, world):
    world.write(".subagentd/config.yaml", 'permission: {bash: {"touch *": allow}}')
    ide.send(script.ECHO)
    ide.click("Transcript", "Review and Trust")
    ide.see("Request", "touch *")
    ide.see("", "[Trust]")
    ide.photograph("trust")
    ide.click("", "Trust")
    ide.see("Report", "Trusted")
    ide.send(script.COMMAND)
    ide.see("Transcript", "The build is over.")
    assert (world.workspace / "built").exists()


def test_a_hidden_panel_calls_for_attention(ide, scenario, world):
    world.model.on("Later", lambda _: scenario.gate.wait() and call("bash", command="touch built"), "Over.")
    ide.send("Later")
    ide.see("Session", "Running")
    ide.order("show", flag=False)
    scenario.gate.set()
    assert ide.asked("attention") == ["An agent waits for your answer."]
    other = world.connect()
    [approval] = other.call("approval/list")["approvals"]
    other.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
    assert ide.asked("attention") == ["The turn has ended."]


def test_text_from_models_and_files_stays_text(ide, world):
    odd = "<html><b>x"
    world.write(".claude/agents/odd.md", f"---\nname: odd\ndescription: {odd}\n---\nHello\n")
    world.settings(f"model: p/{odd}\nproviders: {{p: {{base_url: '{world.model.url}'}}}}")
    world.model.on(odd, call("question", question=odd, options=[odd, "No"]), "Asked.")
    ide.order("select", part=f"/{odd}", number=1, text=odd)
    ide.see("Attachments", odd)
    assert ide.order("html") == 0
    ide.send(odd)
    assert ide.see("Request", odd).count(odd) == 2
    ide.see("Sessions", odd)
    ide.see("Model", odd)
    assert ide.order("html") == 0
    ide.click("", "Skip")
    ide.see("Transcript", "Completed")

    ide.send(script.HOSTILE)
    transcript = ide.see("Transcript", "The end of the odd text.")
    assert "<html><b>bold?</b><script>" in transcript and "‹U+001B›[2J" in transcript and "‹U+202E›" in transcript
    assert "link (javascript:alert(1))" in transcript
    ide.see("Subagents", "general, <html><img src=x>")
    assert ide.order("html") == 0
    ide.photograph("odd")
    ide.click("Transcript", "javascript:alert")
    ide.click("Transcript", "https://example.invalid")
    assert ide.asked("browse") == ["https://example.invalid/a.png"]


def test_markdown_of_any_size_and_depth_is_shown_whole(ide, world):
    usual = (
        "1. One, which is long enough to wrap round in a narrow tool window\n   - *Inner*\n2. Two\n\n> Quoted\n\n"
        "| file | faults |\n|---|---|\n| `a.py` | 2 |\n\n---\n\n- \n- ```\n  fenced\n  ```\n\n" + "unbroken" * 20
    )
    todo = [{"text": state, "status": state} for state in ("completed", "in_progress", "pending")]
    world.model.on("Usual", call("todo", items=todo), usual)
    ide.send("Usual")
    transcript = ide.see("Transcript", "Completed")
    assert "•  Inner\n2. Two\n" in transcript and "a.py  |  2" in transcript and "☑ completed" in transcript
    ide.photograph("markdown")

    for text in ">" * 20_000 + " deep", "*a " * 5_000 + "b" + " a*" * 5_000, "字" * 10_000, "line\n" * 300:
        ide.new_session()
        world.model.on("Large", text)
        ide.send("Large")
        assert "".join(text.split()) in "".join(ide.see("Transcript", "Completed").split())
    ide.order("atEnd", part="Transcript", flag=True)


def test_a_long_session_opens_at_its_end(ide, world):
    world.model.on("Many", [call("read", path="parser.py", offset=1, limit=n + 1) for n in range(250)], "All read.")
    world.run("Many")
    ide.pick("Sessions", "Many")
    assert "Many" not in ide.see("Transcript", "All read.")
    ide.order("atEnd", part="Transcript", flag=True)
    ide.click("Transcript", "Show Earlier Messages")
    assert ide.see("Transcript", "Many").count("Read parser.py") == 250


def test_the_transcript_follows_its_end_unless_the_user_has_left_it(ide, scenario, model):
    model.on("Tall", Stream([chunk(content="line\n" * 80), scenario.gate, chunk(content="more\n" * 9), chunk("stop")]))
    ide.send("Tall")
    ide.see("Transcript", "line")
    ide.order("atEnd", part="Transcript", flag=True)
    ide.focus("Transcript")
    ide.press("CONTROL+HOME")
    scenario.gate.set()
    ide.see("Session", "Completed")
    ide.order("atEnd", part="Transcript", flag=False)
    ide.send(script.ECHO)
    ide.see("Transcript", "Heard")
    ide.order("atEnd", part="Transcript", flag=True)
