"""Writing prompts and reading the transcript."""

import os
import re
import signal

import scenario as script
from playwright.sync_api import expect
from support.model import call, task
from support.world import has_exited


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
