"""The VS Code client, as packaged, in the real workbench and against the real daemon. See scripts/suites/vscode."""

import json
import os
import re
import signal

import scenario as script
from playwright.sync_api import expect
from support.model import KEY, call, task
from support.world import has_exited
from vscode.workbench import install_daemon, open_window

pytest_plugins = ["vscode.fixtures"]


def test_a_parallel_review_with_a_grandchilds_approval_then_its_diff_and_undo(window, play):
    window.photograph("welcome")
    window.send(script.REVIEW)
    expect(window.ask).to_contain_text("main › coordinator › fixer asks")
    expect(window.card("code-reviewer")).to_contain_text("Done")
    expect(window.card("coordinator")).to_contain_text("Waiting for you")
    expect(window.card("explore")).to_contain_text(script.SEARCHING)
    expect(window.transcript).to_contain_text("1 of 3 subagents done")
    expect(window.transcript).not_to_contain_text(script.REVIEWED)

    window.button("Open Diff").click()
    expect(window.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("text.strip().split")
    window.photograph("approval")
    assert play.file.read_text() == script.BEFORE
    window.button("Allow").click()
    expect(window.card("coordinator")).to_contain_text("Done")
    expect(window.tab("Proposed")).to_have_count(0)
    assert play.file.read_text() == script.AFTER

    window.button("Stop", window.open_card("explore")).click()
    expect(window.transcript).to_contain_text(script.SUMMARY)
    expect(window.transcript).to_contain_text("2 of 3 subagents done, 1 did not finish")
    expect(window.transcript.locator("pre .hljs-keyword").first).to_have_text("def")
    assert play.was_cancelled()
    window.card("explore").locator("> .head").click()
    window.photograph("answer")

    reviewer = window.open_card("code-reviewer")
    for fact in ("Chosen by main: It reviews code.", "Check parser.py for faults", script.REVIEWED, "tokens"):
        expect(reviewer).to_contain_text(fact)
    expect(window.button("Undo", reviewer)).to_be_disabled()
    reviewer.locator(".call > .head").click()
    expect(reviewer).to_contain_text("Splits a line into fields.")

    window.open_card("coordinator")
    fixer = window.open_card("fixer")
    window.button("Diff", fixer).click()
    expect(window.page.locator(".monaco-diff-editor .editor.original")).to_contain_text("text.split")
    window.photograph("cards")
    window.button("Undo", fixer).click()
    expect(window.notifications).to_contain_text("Undid the changes to parser.py")
    assert play.file.read_text() == script.BEFORE
    window.button("Redo", window.notifications).click()
    expect(fixer).to_contain_text("The user has restored")
    assert play.file.read_text() == script.AFTER


def test_an_edit_is_denied_with_a_reason_by_keyboard_alone(window, play):
    window.keys.press("Control+Alt+a")
    expect(window.box).to_be_focused()
    window.keys.type(f"{script.EDIT}\n")
    expect(window.button("Deny")).to_be_enabled()
    for _ in range(3):
        window.keys.press("Shift+Tab")
    window.keys.type("Keep the name\n")
    expect(window.transcript).to_contain_text(script.NOT_FIXED)
    expect(window.transcript).to_contain_text("Denied: ")
    expect(window.box).to_be_focused()
    assert "Keep the name" in play.world.model.to(script.EDIT)[-1].results[0]
    assert play.file.read_text() == script.BEFORE


def test_a_proposal_is_allowed_from_its_diff_view(window, play):
    window.send(script.EDIT)
    window.button("Open Diff").click()
    window.button("Allow This Change", window.page).click()
    expect(window.transcript).to_contain_text(script.EDITED)
    expect(window.tab("Proposed")).to_have_count(0)


def test_several_changed_files_open_together(window, play):
    play.world.model.on("Write two", [call("write", path=f"{n}.txt", content=f"text {n}\n") for n in "ab"], "Written.")
    expect(window.picker("mode")).to_have_text("Ask")
    window.picker("mode").click()
    window.pick("Changes files in the workspace freely")
    expect(window.picker("mode")).to_have_text("Edit")
    window.send("Write two")
    window.button("Diff All").click()
    for text in ("text a", "text b"):
        expect(window.page.locator(".multiDiffEditor")).to_contain_text(text)


def test_a_hidden_chat_gets_a_badge_and_a_notification_which_go_when_another_client_answers(window, play):
    play.world.model.on(
        "Wait, then build", lambda _: play.gate.wait() and call("bash", command="touch built"), "Built."
    )
    window.send("Wait, then build")
    window.icon.click()
    play.gate.set()
    badge = window.icon.locator(".badge")
    expect(window.notifications).to_contain_text("main asks")
    expect(badge).to_have_text("1")
    window.snap("hidden")

    other = play.world.connect()
    [approval] = other.call("approval/list")["approvals"]
    other.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
    expect(window.notifications.get_by_text("main asks")).to_have_count(0)
    expect(badge).to_be_hidden()
    window.icon.click()
    expect(window.transcript).to_contain_text("Built.")
    expect(window.ask).to_have_count(0)


def test_a_session_that_was_left_still_calls_for_its_approval(window, play):
    window.send(script.COMMAND)
    expect(window.ask.locator("pre")).to_have_text("touch built")
    window.photograph("command")
    window.command("Subagents: New Chat")
    expect(window.ask).to_have_count(0)
    window.page.locator(".statusbar").get_by_text("1 waiting for you").click()
    window.button("in this session").click()
    expect(window.transcript).to_contain_text("The build is over.")
    assert (play.world.workspace / "built").exists()


def test_several_approvals_are_paged_and_each_shows_its_calls_arguments(window, play):
    secrets = [play.world.write(f"{name}/.env", "A=1\n") for name in ("one", "two\u202e")]
    play.world.model.on("Pry", [call("read", path=str(file), limit=7) for file in secrets], "Refused twice.")
    window.send("Pry")
    expect(window.ask).to_contain_text("1 of 2")
    first = window.ask.inner_text()
    window.button("Next").click()
    expect(window.ask).to_contain_text("2 of 2")
    assert "two‹U+202E›/.env" in first + window.ask.inner_text() and "limit: 7" in first
    window.button("Deny").click()
    expect(window.ask).not_to_contain_text(" of 2")
    window.button("Deny").click()
    expect(window.transcript).to_contain_text("Refused twice.")


def test_a_question_is_answered(window):
    window.send(script.QUESTION)
    expect(window.ask).to_contain_text("Which separator?")
    window.photograph("question")
    window.button("Tab").click()
    expect(window.transcript).to_contain_text(re.compile("You chose: .*Tab"))


def test_a_running_turn_is_steered_and_stopped(window, play):
    window.send(script.PAUSE)
    expect(window.transcript).to_contain_text("First half.")
    window.send("Echo this too")
    expect(window.chat.locator(".queued")).to_contain_text("Echo this too")
    play.gate.set()
    expect(window.transcript).to_contain_text(re.compile("First half. Second half.*Heard: .*Echo this too", re.S))
    expect(window.chat.locator(".queued")).to_have_count(0)

    window.send("Find every caller")
    expect(window.transcript).to_contain_text(script.SEARCHING)
    window.button("Stop everything").click()
    expect(window.transcript).to_contain_text("Stopped")


def test_a_subagent_is_added_by_hand_and_then_written_to(window):
    window.box.fill("Echo one")
    window.button("Add Subagent").click()
    window.search("verifier")
    window.pick("verifier")
    expect(window.box).to_have_value("@verifier Echo one")
    window.box.press("Enter")
    card = window.open_card("verifier")
    expect(card).to_contain_text("Chosen by you")
    expect(window.transcript).to_contain_text("From verifier")
    window.button("Message", card).click()
    window.send("Echo two")
    expect(card).to_contain_text("Heard: Echo two")


def test_agents_prompts_and_files_are_completed(window):
    for typed, whole in {"@expl": "@explore ", "/ti": "/tidy ", "see #src/ma": "see #src/main.py "}.items():
        window.box.fill(typed)
        expect(window.chat.get_by_role("option").first).to_contain_text(whole.split()[-1])
        window.box.press("Enter")
        expect(window.box).to_have_value(whole)
    window.box.fill("@")
    expect(window.chat.get_by_role("listbox")).to_be_visible()
    window.photograph("completion")
    window.box.press("Escape")
    expect(window.chat.get_by_role("listbox")).to_have_count(0)


def test_enter_within_an_input_method_does_not_send(window, play):
    window.box.fill("Echo ")
    devtools = window.page.context.new_cdp_session(window.page)
    devtools.send("Input.imeSetComposition", {"text": "jiexi", "selectionStart": 5, "selectionEnd": 5})
    expect(window.box).to_have_value("Echo jiexi")
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "解析器"})
    window.box.press("Enter")
    expect(window.transcript).to_contain_text("Heard: Echo 解析器")
    assert not play.world.model.to("Echo jiexi")


def test_the_selection_is_attached(window, play):
    window.open("parser.py")
    for key in ("Control+Home", "Shift+ArrowDown", "Shift+ArrowDown"):
        window.keys.press(key)
    expect(window.page.locator(".statusbar")).to_contain_text("Ln 3, Col 1")
    window.keys.press("Control+Alt+a")
    expect(window.chat.locator(".composer .chip")).to_have_text("parser.py:1-2")
    window.send("Echo the selection")
    [request] = play.world.model.wait_for("Echo the selection")
    assert "Splits a line" in request.prompt and "return text" not in request.prompt


def test_a_pasted_image_is_attached(window, play):
    paste = """async box => {
        const canvas = new OffscreenCanvas(2, 2);
        canvas.getContext('2d');
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([await canvas.convertToBlob()], 'a.png', {type: 'image/png'}));
        box.dispatchEvent(new ClipboardEvent('paste', {clipboardData}));
    }"""
    window.box.evaluate(paste)
    expect(window.chat.locator(".composer .chip")).to_contain_text("Pasted image")
    window.send("Echo the picture")
    assert len(play.world.model.wait_for("Echo the picture")[0].images) == 1


def test_a_file_with_unsaved_changes_is_not_overwritten(window, play):
    window.open("parser.py")
    window.keys.type("# mine ")
    expect(window.tab("parser.py")).to_have_class(re.compile("dirty"))
    window.send(script.EDIT)
    expect(window.transcript).to_contain_text(script.NOT_FIXED)
    assert "unsaved" in play.world.model.to(script.EDIT)[-1].results[0]

    window.command("File: Revert File")
    expect(window.tab("parser.py")).not_to_have_class(re.compile("dirty"))
    window.send(script.EDIT)
    window.button("Allow").click()
    expect(window.transcript).to_contain_text(script.EDITED)


def test_an_agent_and_a_model_are_picked_and_a_hand_off_is_taken(window, play):
    window.picker("agent").click()
    window.pick("planner")
    expect(window.picker("agent")).to_have_text("planner")
    window.send(script.PLAN)
    window.button("Fix it").click()
    expect(window.box).to_have_value("Echo the plan")
    expect(window.picker("agent")).to_have_text("fixer")

    window.picker("model").click()
    window.pick("Another model")
    expect(window.list).to_contain_text("provider/id")
    window.keys.type("env/larger\n")
    expect(window.picker("model")).to_have_text("larger")
    window.box.press("Enter")
    [request] = play.world.model.wait_for("Echo the plan")
    assert request.body["model"] == "larger" and sorted(request.tools) == ["edit", "read"]


def test_a_refused_prompt_is_kept_and_the_cause_is_shown(window):
    window.box.fill("@main hello")
    window.box.press("Enter")
    expect(window.chat.get_by_role("alert")).to_contain_text("main is a primary agent")
    expect(window.box).to_have_value("@main hello")


def test_a_setting_chooses_how_much_is_shown(window, play):
    play.world.model.on("Look around", [call("read", path="README.md"), task("Check parser.py")], "Seen.")
    window.send("Look around")
    expect(window.transcript).to_contain_text("Seen.")
    expect(window.transcript).to_contain_text("README.md")
    window.configure(**{"subagentd.detail": "everything"})
    expect(window.card("general")).to_contain_text("Splits a line into fields.")
    window.configure(**{"subagentd.detail": "answers"})
    expect(window.transcript).not_to_contain_text("README.md")
    window.configure()
    expect(window.transcript).to_contain_text("README.md")


def test_what_a_model_writes_stays_text(window, play):
    window.send(script.HOSTILE)
    expect(window.transcript).to_contain_text("The end of the odd text.")
    expect(window.open_card("general")).to_contain_text("<script>document.title='ran'</script>")
    expect(window.transcript.locator("img, script, b")).to_have_count(0)
    links = window.transcript.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert set(links) == {"https://example.invalid/a.png"}
    assert window.transcript.evaluate("() => document.title") != "ran"
    assert "example.invalid" not in window.hosts

    # Should markup ever get through, the page's policy still stops it.
    blocked = """element => new Promise(resolve => {
        const seen = new Set();
        document.addEventListener('securitypolicyviolation', violation => {
            if (seen.add(violation.effectiveDirective).size === 2) resolve([...seen].sort());
        });
        element.insertAdjacentHTML('beforeend', '<img src="data:," onerror="document.title = 1">');
    })"""
    assert window.transcript.evaluate(blocked) == ["img-src", "script-src-attr"]


def test_a_notification_makes_no_link_of_a_models_words(window, play):
    question = call("question", question="[Press](command:workbench.action.quit)")
    play.world.model.on("Ask oddly", lambda _: play.gate.wait() and question, "Asked.")
    window.send("Ask oddly")
    window.icon.click()
    play.gate.set()
    message = window.notifications.locator(".notification-list-item-message")
    expect(message).to_contain_text("[Press]")
    expect(message.locator("a")).to_have_text(["Show"])
    message.locator("a").click()
    window.button("Skip").click()
    expect(window.transcript).to_contain_text("Asked.")


def test_a_link_to_a_file_opens_it_and_code_is_copied(window, play):
    play.world.model.on("Point", "See [here](parser.py#L3).\n\n```sh\nmake all\n```")
    window.send("Point")
    window.chat.get_by_role("link", name="here").click()
    expect(window.page.locator(".statusbar")).to_contain_text("Ln 3, Col 1")
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.chat.get_by_title("Copy").click()
    window.page.wait_for_function("async () => await navigator.clipboard.readText() === 'make all\\n'")


def test_a_reload_in_mid_run_loses_nothing(window, play):
    window.send(script.REVIEW)
    expect(window.ask).to_be_visible()
    expect(window.card("explore")).to_contain_text(script.SEARCHING)
    window.box.fill("Half a thought for @expl")
    expect(window.chat.get_by_role("listbox")).to_be_visible()  # So the extension has heard of the draft.
    window.page.reload()
    expect(window.box).to_have_value("Half a thought for @expl")
    expect(window.card("explore")).to_contain_text(script.SEARCHING)
    expect(window.transcript.get_by_text("I will ask three agents.")).to_have_count(1)
    window.button("Allow").click()
    expect(window.card("coordinator")).to_contain_text("Done")
    assert play.file.read_text() == script.AFTER


def test_it_goes_on_from_where_it_was_when_the_daemon_is_lost(window, play):
    window.send("Echo before")
    expect(window.transcript).to_contain_text("Heard: Echo before")
    window.send("Find every caller")
    expect(window.transcript).to_contain_text(script.SEARCHING)
    pid = play.world.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid)
    expect(window.transcript).to_contain_text("Interrupted")
    window.send("Echo after")
    expect(window.transcript).to_contain_text("Echo after")
    expect(window.transcript.get_by_text("Heard: Echo before")).to_have_count(1)


def test_a_long_earlier_session_opens_at_its_end_and_the_rest_is_drawn_on_the_way_up(window, play):
    client, session = play.world.start("Echo at length")
    for number in range(40):
        client.call("session/wait", sessionId=session)
        client.call("session/prompt", sessionId=session, prompt=f"Echo number {number}.")
    window.button("Earlier sessions").click()
    window.pick("Echo at length")
    expect(window.transcript.get_by_text("Heard: Echo number 39.")).to_be_in_viewport()
    expect(window.transcript).not_to_contain_text("Echo at length")
    window.transcript.press("Home")
    expect(window.transcript.get_by_text("Heard: Echo at length")).to_be_in_viewport()
    window.button("Go to the end").click()
    expect(window.transcript.get_by_text("Heard: Echo number 39.")).to_be_in_viewport()


def test_sessions_are_searched_by_what_was_said_and_deleted(window, play):
    play.world.model.on("Name a bird", "The ptarmigan.")
    window.send("Name a bird")
    expect(window.transcript).to_contain_text("Done")
    play.world.run("Echo something later")
    window.command("Subagents: Earlier Sessions")
    expect(window.row("Echo something later")).to_be_visible()
    window.search("ptarmigan")
    expect(window.list.locator(".monaco-list-row")).to_have_text([re.compile("Name a bird.*ptarmigan")])
    window.button("Delete", window.row("Name a bird")).click()
    window.button("Delete", window.page.get_by_role("dialog")).click()
    expect(window.transcript).to_have_count(0)
    assert not play.world.connect().call("session/list", search="ptarmigan")["sessions"]


def test_the_daemons_report_is_shown(window):
    window.send(script.HOSTILE)
    expect(window.transcript).to_contain_text("The end of the odd text.")
    window.button("Show Session Report", window.page).click()
    expect(window.panel.locator("body")).to_contain_text(script.HOSTILE)
    window.photograph("report")
    window.command("Subagents: Show Usage")
    expect(window.tab("Subagent Usage")).to_be_visible()
    window.tab("Session Report").click(button="middle")
    expect(window.panel.locator("body")).to_contain_text("env/scripted")
    window.photograph("usage")


def test_a_new_agent_is_made_by_the_form_and_faults_in_its_file_are_problems(window, play):
    window.command("Subagents: Create New Subagent")
    form = window.panel
    form.locator("[name=name]").fill("Doc Writer")
    expect(form.get_by_role("status")).to_contain_text('such as "doc-writer"')
    expect(window.button("Create", form)).to_be_disabled()
    form.locator("[name=description]").fill("Writes the manual.")
    form.locator("[name=prompt]").fill("You write short sentences.")
    form.get_by_label("All tools").uncheck()
    form.get_by_label("read", exact=True).check()
    window.command("Subagents: Focus on Agents View")
    window.photograph("form")
    form.locator("[name=name]").fill("doc-writer")
    window.button("Create", form).click()
    expect(window.tab("doc-writer.md")).to_be_visible()

    row = window.agent_row("Writes the manual.")
    row.hover()
    window.button("Mention in Chat", row).click()
    expect(window.box).to_have_value("@doc-writer ")
    window.send("@doc-writer Echo the manual")
    [request] = play.world.model.wait_for("Echo the manual")
    assert "You write short sentences." in request.system and request.tools == ["read"]

    play.world.write(".subagentd/agents/doc-writer.md", "---\nname: doc-writer\ndescription: D.\nmode: odd\n---\nP\n")
    window.command("View: Focus Problems")
    expect(window.page.locator(".markers-panel")).to_contain_text(re.compile(r"odd.*subagentd.*Ln 4"))
    window.command("View: Toggle Panel Visibility")
    window.page.get_by_role("button", name="Agents Section").click()


def test_an_agent_file_is_imported_and_deleted_and_a_built_in_one_is_read(window, play):
    source = play.world.write("theirs.md", "---\nname: theirs\ndescription: From elsewhere.\ntools: Read\n---\nHi\n")
    window.command("Subagents: Import Agent File")
    expect(window.row("theirs.md")).to_be_visible()
    window.pick("theirs.md")
    window.pick("This project")
    expect(window.page.locator(".monaco-editor .view-lines")).to_contain_text("elsewhere")
    imported = play.world.workspace / ".subagentd/agents" / source.name
    assert imported.exists()

    window.command("Subagents: Focus on Agents View")
    row = window.agent_row("From elsewhere.")
    row.click(button="right")
    window.page.get_by_role("menuitem", name="Delete").hover()
    window.keys.press("Enter")
    window.button("Delete", window.page.get_by_role("dialog")).click()
    expect(row).to_have_count(0)
    assert not imported.exists()
    window.agent_row("code-reviewer").click()
    expect(window.tab("code-reviewer.md")).to_be_visible()
    window.page.get_by_role("button", name="Agents Section").click()


def test_what_a_project_asks_for_is_shown_before_it_is_trusted(window, play):
    play.world.write(".subagentd/config.yaml", 'permission: {bash: {"make *": allow}}\n')
    window.button("This project asks for 1 permission").click()
    expect(window.chat.locator(".grants")).to_contain_text("make *")
    window.photograph("grants")
    window.button("Trust These").click()
    expect(window.chat.locator(".grants")).to_have_count(0)
    assert play.world.connect().call("workspace/grants", workspace=str(play.world.workspace))["trusted"]


def test_the_first_run_leads_past_restricted_mode_a_missing_daemon_and_a_missing_model(browser, extensions, world):
    world.env = {name: value for name, value in world.env.items() if not name.startswith("SUBAGENTD_")}
    world.env |= {"ANTHROPIC_BASE_URL": world.model.url, "PATH": "."}
    world.model.on("Hello", "Hello to you.")
    trap = world.write("subagentd", f"#!/bin/sh\ntouch {world.root}/trapped\n")
    trap.chmod(0o755)
    world.write(".vscode/settings.json", json.dumps({"subagentd.path": str(trap)}))

    with open_window(browser, extensions, world) as window:
        expect(window.chat.locator(".advice")).to_contain_text("Restricted Mode")
        window.button("Manage Workspace Trust").click()
        window.button("Trust", window.page).click()
        expect(window.chat.locator(".advice")).to_contain_text("was not found")
        window.page.get_by_role("button", name="Close Modal Editor").click()
        window.photograph("first-run")
        install_daemon(world)
        window.command("Subagents: Reconnect")
        window.button("Set Up in the Terminal").click()
        expect(window.page.locator(".xterm-rows")).to_contain_text("No model is set up")
        window.button("Enter an API Key").click()
        window.pick("ANTHROPIC_API_KEY")
        window.list.locator("input[type=password]").fill(KEY)
        window.keys.press("Enter")
        expect(window.chat.locator(".advice")).to_have_count(0)
        window.send("Hello")
        expect(window.transcript).to_contain_text("Hello to you.")

    assert world.model.to("Hello")[0].headers["x-api-key"] == KEY
    assert not (world.root / "trapped").exists()
    assert not [file for file in world.root.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
